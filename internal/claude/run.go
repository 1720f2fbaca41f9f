package claude

import (
	"context"
	"fmt"
	"io"
	"time"

	"github.com/atelier-works/factory/internal/gateway"
	"github.com/atelier-works/factory/internal/harness"
	"github.com/atelier-works/factory/internal/work"
)

// grace is how long Claude Code has after SIGINT to report its cost. It needs
// 1.5 s when a command is running.
const grace = 3 * time.Second

// Run runs Claude Code until it ends, a limit is reached or ctx ends, and leaves
// no process behind. Every ending is a Result; an error means that Claude Code
// could not be started, so that nothing was spent.
func (r *Runner) Run(ctx context.Context, q harness.Request) (harness.Result, error) {
	result, err := r.run(ctx, q)
	if err != nil {
		return harness.Result{}, fmt.Errorf("start Claude Code: %w", err)
	}
	return result, nil
}

func (r *Runner) run(ctx context.Context, q harness.Request) (harness.Result, error) {
	if err := q.Check(); err != nil {
		return harness.Result{}, err
	}
	program, err := Find(r.opts.Command)
	if err != nil {
		return harness.Result{}, err
	}
	if err := clearConfigDir(q.ConfigDir); err != nil {
		return harness.Result{}, err
	}
	events, err := harness.StartSpool(ctx, q.ConfigDir, q.OnEvent)
	if err != nil {
		return harness.Result{}, err
	}
	defer events.Finish()
	pass, passEnv, err := r.opts.Provider.Open(gateway.Terms{
		CapUSD: q.MaxUSD, Prices: q.Prices, OnUsage: func(used gateway.Usage) { events.Add(harness.Usage(used)) },
	})
	if err != nil {
		return harness.Result{}, err
	}
	defer pass.Close()
	if err := writeShellEnv(q.ConfigDir, passEnv, q.Sandbox.Env); err != nil {
		return harness.Result{}, err
	}

	running, dog := harness.StartWatchdog(ctx, q.Timeout, q.SilenceTimeout)
	stdin := startInput(running, q)
	defer stdin.Close()
	var stdout *stream
	stdout = newStream(r.opts.Masker, events.Add, func() {
		// A message that came too late for this result gets a turn and a result of its own.
		if stdin.end() <= stdout.delivered {
			dog.SawResult()
		}
	})
	stderr := work.Tail{Limit: 16 << 10}
	spec := r.spec(q, program, pass.Address, passEnv)
	spec.Stdin, spec.Stdout = stdin, io.MultiWriter(dog, stdout)
	spec.Stderr = &stderr

	exit, err := r.box.Run(running, spec)
	stopped := dog.Release()
	seen := stdout.close()
	pass.Close()
	if err != nil && stopped == "" {
		if seen.start == (harness.Start{}) && seen.result == nil && pass.Usage() == (gateway.Usage{}) {
			return harness.Result{}, err
		}
		fmt.Fprintf(&stderr, "\n%v", err) // money may be spent, so the sandbox's fault becomes part of a harness.Result
	}

	result := classify(q, ending{
		facts: seen, stopped: stopped, exitCode: exit.ExitCode, stderr: string(stderr.Bytes()),
		usage: harness.Usage(pass.Usage()), capMet: pass.CapMet(), upstream: pass.Failure(), remedy: r.opts.Provider.Remedy,
	}, r.opts.Masker)
	result.RefusedHosts, result.Strain, result.Heard = exit.RefusedHosts, exit.Strain, stdout.heard
	return result, nil
}
