package claude

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/atelier-works/factory/internal/secret"
	"github.com/atelier-works/factory/internal/work"
)

const (
	// grace is how long Claude Code has after SIGINT to report its cost. It needs
	// 1.5 s when a command is running.
	grace = 3 * time.Second
	// linger is how long it has to exit by itself after its result.
	linger = 2 * time.Second
)

// Result says how a run ended and what it cost.
type Result struct {
	Outcome Outcome
	// Message is a sentence about the outcome, for a person.
	Message string
	// Output is the structured reply when the outcome is Done.
	Output json.RawMessage
	// ResetsAt is when a UsageLimit ends, or zero if the API did not say.
	ResetsAt time.Time

	// CostUSD is Claude Code's own figure, if CostReported. It covers the whole
	// session: this run, and the earlier runs of it that reported theirs.
	CostUSD      float64
	CostReported bool
	// Usage covers this run alone, and is known even when the run was killed.
	Usage Usage

	// Turns counts the model's responses in this run.
	Turns int
	// RefusedHosts are those that the sandbox kept the run from reaching.
	RefusedHosts []string
}

// Run runs Claude Code until it ends, a limit is reached or ctx ends, and leaves
// no process behind. Every ending is a Result; an error means that Claude Code
// could not be started, so that nothing was spent.
func (r *Runner) Run(ctx context.Context, q Request) (Result, error) {
	result, err := r.run(ctx, q)
	if err != nil {
		return Result{}, fmt.Errorf("start Claude Code: %w", err)
	}
	return result, nil
}

func (r *Runner) run(ctx context.Context, q Request) (Result, error) {
	if err := q.check(); err != nil {
		return Result{}, err
	}
	program, err := Find(r.opts.Command)
	if err != nil {
		return Result{}, err
	}
	if err := prepareConfigDir(q.ConfigDir, q.Sandbox.Env); err != nil {
		return Result{}, err
	}
	credential, err := pipeOf(r.opts.Credential.Value)
	if err != nil {
		return Result{}, err
	}
	defer credential.Close()
	events, err := startSpool(ctx, q.ConfigDir, q.OnEvent)
	if err != nil {
		return Result{}, err
	}
	defer events.finish()

	running, dog := startWatchdog(ctx, q.Timeout, q.SilenceTimeout)
	stdout := newStream(r.opts.Masker, events.add, dog.sawResult)
	stderr := work.Tail{Limit: 16 << 10}
	spec := r.spec(q, program)
	spec.Stdout = io.MultiWriter(dog, stdout)
	spec.Stderr = &stderr
	spec.ExtraFiles = []*os.File{credential}

	exit, err := r.box.Run(running, spec)
	stopped := dog.release()
	seen := stdout.close()
	if err != nil && stopped == "" {
		if seen.start == (Start{}) && seen.result == nil {
			return Result{}, err
		}
		fmt.Fprintf(&stderr, "\n%v", err) // money may be spent, so the sandbox's fault becomes part of a Result
	}

	result := classify(q, ending{facts: seen, stopped: stopped, exitCode: exit.ExitCode, stderr: string(stderr.Bytes())}, r.opts.Masker)
	result.RefusedHosts = exit.RefusedHosts
	return result, nil
}

// pipeOf returns a file from which the credential can be read once.
func pipeOf(credential secret.Value) (*os.File, error) {
	r, w, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	go func() {
		defer w.Close()
		_, _ = io.WriteString(w, credential.Reveal()) // fails only if nobody reads it
	}()
	return r, nil
}
