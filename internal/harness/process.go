package harness

import (
	"context"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/atelier-works/factory/internal/gateway"
	"github.com/atelier-works/factory/internal/sandbox"
	"github.com/atelier-works/factory/internal/secret"
	"github.com/atelier-works/factory/internal/work"
)

// Host is what every run of a driver stands on.
type Host struct {
	Sandbox *sandbox.Sandbox
	Gateway *gateway.Gateway
	// Masker masks the text of events and results.
	Masker *secret.Masker
}

// Process is one run of an agent's program, with all around it that is the same for every agent.
type Process struct {
	// Path is the file of the program.
	Path string
	// Running ends when the run has to.
	Running    context.Context
	Transcript Transcript
	// MCP is the servers to tell the agent of, by name.
	MCP map[string]MCPRoute

	q      Request
	box    *sandbox.Sandbox
	events *spool
	dog    *watchdog

	mcpPasses   map[string]*gateway.Pass
	mcpAwaited  map[string]bool
	mcpStatuses []MCPStatus
}

// prepare readies a run. Of q.ConfigDir it keeps only the directory named conversations. The caller must close the process.
func (h Host) prepare(ctx context.Context, q Request, program, conversations string) (*Process, error) {
	if err := q.Check(); err != nil {
		return nil, err
	}
	if err := clearConfigDir(q.ConfigDir, conversations); err != nil {
		return nil, err
	}
	events, err := startSpool(ctx, q.ConfigDir, q.OnEvent)
	if err != nil {
		return nil, err
	}
	p := &Process{
		Path: program, q: q, box: h.Sandbox, events: events, Transcript: Transcript{Masker: h.Masker},
		MCP: map[string]MCPRoute{}, mcpPasses: map[string]*gateway.Pass{}, mcpAwaited: map[string]bool{},
	}
	for _, server := range q.MCP {
		p.mcpAwaited[server.Name] = true
	}
	p.Running, p.dog = startWatchdog(ctx, q.Timeout, q.SilenceTimeout)
	if err := p.routeMCP(h.Gateway); err != nil {
		p.close()
		return nil, err
	}
	return p, nil
}

// close waits until the events are delivered.
func (p *Process) close() {
	p.dog.Release()
	for _, pass := range p.mcpPasses {
		pass.Close()
	}
	p.events.Finish()
}

// Terms are those of the run's pass to its model.
func (p *Process) Terms() gateway.Terms {
	return gateway.Terms{CapUSD: p.q.MaxUSD, Prices: p.q.Prices, OnUsage: func(used gateway.Usage) { p.events.Add(Usage(used)) }}
}

// Record passes on an event. It never waits.
func (p *Process) Record(event Event) {
	if entry, ok := event.(Entry); ok {
		entry.At = time.Now()
		event = entry
	}
	p.events.Add(event)
}

// SawResult ends the run soon, should the agent not exit.
func (p *Process) SawResult() { p.dog.SawResult() }

// Program is what a driver adds to the request's sandbox.
type Program struct {
	Args, Env []string
	ReadPaths []string
	Stdin     io.Reader
	Stdout    io.Writer
	// OnEnv is that of sandbox.Spec.
	OnEnv func([]string)
	// Grace is how long it has between SIGINT and SIGKILL.
	Grace time.Duration
}

// Ending is how an agent's program ended, as seen from outside.
type Ending struct {
	// Stopped is why factory cut it short, if it did.
	Stopped  Outcome
	ExitCode int
	Stderr   string
	// Fault is the sandbox's. Stderr ends with it, since money may be spent by then.
	Fault error

	Usage    Usage
	CapMet   bool
	Upstream *gateway.Failure // of the last request to the model, if that failed

	exit sandbox.Result
}

// Execute runs the program, with the pass as its way to the model, and closes the pass.
func (p *Process) Execute(program Program, pass *gateway.Pass) Ending {
	stderr := work.Tail{Limit: 16 << 10}
	spec := p.q.Sandbox
	spec.Path, spec.Args, spec.Env, spec.Grace = p.Path, program.Args, program.Env, program.Grace
	spec.Stdin, spec.Stdout, spec.Stderr = program.Stdin, io.MultiWriter(p.dog, program.Stdout), &stderr
	spec.ReadOnly, spec.OnEnv = p.q.Access == ReadOnly, program.OnEnv
	spec.ReadPaths = slices.Concat(spec.ReadPaths, program.ReadPaths)
	spec.WritePaths = slices.Concat(spec.WritePaths, []string{p.q.ConfigDir})
	spec.Hosts = slices.Concat(spec.Hosts, []string{pass.Address})
	for _, pass := range p.mcpPasses {
		spec.Hosts = append(spec.Hosts, pass.Address)
	}

	exit, err := p.box.Run(p.Running, spec)
	cutShort := p.Running.Err() != nil
	end := Ending{Stopped: p.dog.Release(), ExitCode: exit.ExitCode, exit: exit}
	if err != nil && !cutShort {
		end.Fault = err
		fmt.Fprintf(&stderr, "\n%v", err)
	}
	pass.Close()
	end.Stderr, end.Usage, end.CapMet, end.Upstream = string(stderr.Bytes()), Usage(pass.Usage()), pass.CapMet(), pass.Failure()
	return end
}

// Complete adds to a driver's result what was seen from outside. An outage that this does not confirm pauses
// nobody. The conversation is resumed instead, and if the outage is real, that run meets it before any command.
func (p *Process) Complete(result Result, end Ending) Result {
	if result.Outcome.IsOutage() && !end.confirms(result.Outcome) {
		result.Outcome, result.ResetsAt = Interrupted, time.Time{}
		result.Message = "The run ended with this report, which factory's gateway could not confirm: " + result.Message
	}
	result.Usage, result.Strain, result.MCP = end.Usage, end.exit.Strain, p.mcpStatuses
	result.RefusedHosts, result.MirrorFault = end.exit.RefusedHosts, end.exit.MirrorFault
	return result
}
