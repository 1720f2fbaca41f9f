package doctor

import (
	"context"
	"fmt"
	"time"

	"github.com/atelier-works/factory/internal/harness"
)

// agentProgram runs an agent's program where it will have to run: in the sandbox.
func (e *exam) agentProgram(ctx context.Context, cli harness.CLI, command string) Verdict {
	path, err := cli.Find(command)
	if err != nil {
		return failedWith(err, "")
	}
	if e.spaces.Sandbox == nil {
		return warning(path+" was not run", "mend the sandbox first")
	}
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	install := "run `" + cli.Install + "`"
	version, err := cli.Version(ctx, e.spaces.Sandbox, path)
	if err != nil {
		verdict := failed(path+" does not run in the sandbox", "add what it needs to sandbox.read_paths, or "+install)
		verdict.Output = err.Error()
		return verdict
	}
	switch err := cli.CheckVersion(version); {
	case err != nil:
		return failedWith(err, "")
	case version.Before(cli.Tested):
		return warning(fmt.Sprintf("version %s is older than %s, with which factory is tested", version, cli.Tested), install)
	case version != cli.Tested && cli.Oldest == cli.Tested: // its settings change with every version
		return warning(fmt.Sprintf("version %s is newer than %s, and may refuse factory's settings", version, cli.Tested), install)
	}
	return ok(fmt.Sprintf("version %s at %s", version, path))
}
