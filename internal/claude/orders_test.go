package claude_test

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/atelier-works/factory/internal/harness"
	"github.com/atelier-works/factory/internal/sim/model"
)

// The daemon commits and posts, so the model must not be told how to. The wording differs from model to model.
func TestClaudeCodeGivesNoOrderThatContradictsFactorys(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"haiku", "sonnet", "opus", "claude-sonnet-4-5"} {
		r := newRig(t, model.Always(model.Bash("git status"), finish))
		r.Model = name
		if out, err := exec.CommandContext(t.Context(), "git", "init", r.Sandbox.Dir).CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, out)
		}
		r.Run(harness.Done)
		for _, order := range []string{
			"Generated with", "Co-Authored-By", "attribution lines", "`gh`", "gh pr", "gh command", "branch first", "use this for PRs",
		} {
			if strings.Contains(r.Seen().Body, order) {
				t.Errorf("%s is told %q", name, order)
			}
		}
	}
}
