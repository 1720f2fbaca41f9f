package claude

import (
	"github.com/atelier-works/factory/internal/harness"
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

// CLI describes Claude Code's program.
var CLI = harness.CLI{
	Name: "Claude Code", Setting: "claude.command", Install: Install, Oldest: oldest, Tested: Tested,
	VersionEnv: []string{noTraffic}, Conversations: conversationsDir,
}
