package claude

import (
	"context"
	"errors"
	"net/http"
	"time"

	"github.com/atelier-works/factory/internal/harness"
)

// grace is how long Claude Code has after SIGINT to report its cost. It needs
// 1.5 s when a command is running.
const grace = 3 * time.Second

// Run is that of harness.Driver.
func (r *Runner) Run(ctx context.Context, q harness.Request) (harness.Result, error) {
	return r.host.Run(ctx, CLI, r.command, q, r.drive)
}

func (r *Runner) drive(process *harness.Process, q harness.Request) (harness.Result, error) {
	terms := process.Terms()
	terms.OnHeader = func(header http.Header) {
		if allowance, told := limitHeader(header).allowance(); told {
			process.Record(allowance)
		}
	}
	pass, passEnv, err := r.provider.Open(terms)
	if err != nil {
		return harness.Result{}, err
	}
	defer pass.Close()
	mcpArgs, err := writeMCP(q.ConfigDir, process.MCP)
	if err = errors.Join(err, writeShellEnv(q.ConfigDir, passEnv, q.CommandEnv())); err != nil {
		return harness.Result{}, err
	}

	stdin := startInput(process.Running, q)
	defer stdin.Close()
	var stdout *stream
	stdout = newStream(r.host.Masker, process.Record, func() {
		// A message that came too late for this result gets a turn and a result of its own.
		if stdin.end() <= stdout.delivered {
			process.SawResult()
		}
	})
	stdout.onMCP = process.ReportMCP
	end := process.Execute(harness.Program{
		Args: append(arguments(q, r.host.Sandbox.CanRunCommands()), mcpArgs...), Env: append(env(q), passEnv...),
		ReadPaths: append(readDirs(q), process.Path), Stdin: stdin, Stdout: stdout, Grace: r.grace,
	}, pass)
	seen := stdout.close()
	if end.Fault != nil && seen.start == (harness.Start{}) && seen.result == nil && end.Usage == (harness.Usage{}) {
		return harness.Result{}, end.Fault
	}
	result := classify(q, ending{facts: seen, Ending: end, remedy: r.provider.Remedy}, r.host.Masker)
	result.Heard = stdout.heard
	return process.Complete(result, end), nil
}
