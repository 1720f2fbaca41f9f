package doctor

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/atelier-works/factory/internal/pipeline/workspace"
	"github.com/atelier-works/factory/internal/work"
)

// rehearse runs a repository's setup and checks on its base branch, in a workspace like an item's.
func (e *exam) rehearse(ctx context.Context, repo work.Repo, source workspace.Source) {
	if box := e.spaces.Sandbox; box == nil || !box.CanRunCommands() {
		e.note("checks", repo.ConfigName, failed("no command can be run", "mend the sandbox first"))
		return
	}
	space, err := e.spaces.Enter(ctx, workspace.Plan{
		Item: work.Item{Repo: repo}, Source: source, Branch: sampleBranch(), Base: source.BaseSHA,
	})
	if err != nil {
		return // interrupted
	}
	defer space.Leave()
	defer func() { _ = space.Discard() }() // the scratch directory goes in any case
	if err := space.Show(ctx, source.BaseSHA); err != nil {
		e.note("checks", repo.ConfigName, failedWith(err, "set TMPDIR to a directory with room for the repository"))
		return
	}
	for _, command := range source.Settings.Setup {
		if !e.note("setup", repo.ConfigName, e.command(ctx, space, workspace.Setup, command)) {
			return
		}
	}
	for _, command := range source.Settings.Checks {
		e.note("checks", repo.ConfigName, e.command(ctx, space, workspace.Check, command))
	}
}

func (e *exam) command(ctx context.Context, space *workspace.Space, purpose workspace.Purpose, command string) Verdict {
	const notFound = 127
	began, name := time.Now(), "`"+work.Shorten(work.Line(command), 80)+"`"
	result, passed, err := space.Execute(ctx, purpose, command, e.Config.Implement.CheckTimeout)
	verdict := failed(name+" failed", "correct the command, or what it finds on the base branch")
	switch {
	case err != nil:
		return failedWith(err, "correct the repository's `env` or `services`")
	case passed:
		return ok(fmt.Sprintf("%s passed in %.1fs", name, time.Since(began).Seconds()))
	case len(result.RefusedHosts) > 0:
		verdict.Remedy = "if it needs " + strings.Join(result.RefusedHosts, ", ") + ", add that to sandbox.allow_hosts"
	case result.ExitCode == notFound:
		verdict.Remedy = "install the program; if it lives outside the system's directories, add it to sandbox.read_paths"
	}
	verdict.Output = workspace.Tail(e.Masker.Mask(result.Output), outputLines)
	return verdict
}
