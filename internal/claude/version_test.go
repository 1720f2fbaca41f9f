package claude_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/atelier-works/factory/internal/claude"
	"github.com/atelier-works/factory/internal/harness"
	"github.com/atelier-works/factory/internal/testkit"
)

func TestWhatIsInstalledIsWhatIsTested(t *testing.T) {
	pins, err := os.ReadFile(filepath.Join(testkit.Root(), "tools", "package.json"))
	if err != nil || !strings.Contains(string(pins), `"@anthropic-ai/claude-code": "`+string(claude.Tested)+`"`) {
		t.Errorf("tools/package.json does not pin %s: %v", claude.Tested, err)
	}
	installs, found := regexp.MustCompile(`npm install .*@anthropic-ai/claude-code(@[\w.]+)?`), 0
	for _, pattern := range []string{"*.md", "Containerfile", "docs/*.md", "configs/debian/*", "scripts/*"} {
		names, _ := filepath.Glob(filepath.Join(testkit.Root(), pattern))
		for _, name := range names {
			text, _ := os.ReadFile(name) // a directory has none
			for _, command := range installs.FindAllString(string(text), -1) {
				if found++; command != claude.Install {
					t.Errorf("%s says %q, want %q", name, command, claude.Install)
				}
			}
		}
	}
	if found == 0 {
		t.Error("nothing says how to install Claude Code")
	}
}

func TestAVersionWithoutTheFlagsIsRefused(t *testing.T) {
	t.Parallel()
	for script, refused := range map[string]bool{
		"echo '2.1.247 (Claude Code)'": true, "echo '2.1.248 (Claude Code)'": false, "echo 'a wrapper'": false,
	} {
		driver, err := newScriptRig(t, script).Driver()
		if err == nil {
			err = driver.(*claude.Runner).CheckInstalled(t.Context())
		}
		if (err != nil) != refused || refused && !strings.Contains(err.Error(), claude.Install) {
			t.Errorf("%s: %v", script, err)
		}
	}
}

func TestAFlagThatIsUnknownMeansAnOldVersion(t *testing.T) {
	t.Parallel()
	r := newScriptRig(t, "exec "+testkit.Claude(t)+` --of-a-later-version "$@"`)
	r.Sandbox.ReadPaths = []string{filepath.Join(testkit.Root(), "tools")}
	if message := r.Run(harness.Outdated).Message; !strings.HasPrefix(message, "Update Claude Code") || !strings.Contains(message, claude.Install) {
		t.Errorf("the message is %q", message)
	}
}
