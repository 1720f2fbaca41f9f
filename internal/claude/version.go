package claude

import (
	"context"
	"fmt"

	"github.com/atelier-works/factory/internal/harness"
	"github.com/atelier-works/factory/internal/sandbox"
	"github.com/atelier-works/factory/internal/work"
)

const (
	// Tested is the version in tools/package.json.
	Tested work.Version = "2.1.358"
	// oldest is the first version with --restricted.
	oldest work.Version = "2.1.248"
	// Install is the command that installs the tested version.
	Install = "npm install -g @anthropic-ai/claude-code@" + string(Tested)
)

// Version is harness.Version for Claude Code.
func Version(ctx context.Context, box *sandbox.Sandbox, program string) (work.Version, error) {
	return harness.Version(ctx, box, program, noTraffic)
}

// CheckVersion refuses a version with which no run could start.
func CheckVersion(version work.Version) error {
	if !version.Before(oldest) {
		return nil
	}
	return work.WithRemedy(fmt.Errorf("this Claude Code is version %s, and factory needs %s or later", version, oldest), "run `"+Install+"`")
}

// CheckInstalled is that of harness.Driver.
func (r *Runner) CheckInstalled(ctx context.Context) error {
	program, err := Find(r.command)
	if err != nil {
		return err
	}
	return r.host.CheckVersion(ctx, program, CheckVersion, noTraffic)
}
