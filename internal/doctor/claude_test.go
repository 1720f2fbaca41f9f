package doctor

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/atelier-works/factory/internal/testkit"
)

func TestTheTestedClaudeIsThePinnedOne(t *testing.T) {
	pins, err := os.ReadFile(filepath.Join(testkit.Root(), "tools", "package.json"))
	if err != nil || !strings.Contains(string(pins), `"@anthropic-ai/claude-code": "`+testedClaude+`"`) {
		t.Errorf("tools/package.json does not pin %s: %v", testedClaude, err)
	}
}

func TestVersionsCompareAsNumbers(t *testing.T) {
	for version, want := range map[string]bool{"2.9.5": true, "2.38.99": true, "": true, "2.39.0": false, "2.100.0": false, "3.0.0": false} {
		if got := older(version, "2.39.0"); got != want {
			t.Errorf("older(%q) = %v", version, got)
		}
	}
}
