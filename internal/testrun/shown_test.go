package testrun

import (
	"strings"
	"testing"

	"github.com/atelier-works/factory/internal/terminal"
)

func TestWhatIsShownKeepsAFailureInTheMiddleWithItsColours(t *testing.T) {
	passing := strings.Repeat("\x1b[32m✓\x1b[39m one more test passes\n\n", 20_000)
	got := outputOf(passing + "\x1b[31mnot ok 7\x1b[0m - totals\n  wanted 3\n" + passing)
	if !strings.Contains(got.Shown, "\x1b[0;31mnot ok 7\x1b[0m - totals\n  wanted 3\n") || !strings.HasPrefix(got.Shown, "\x1b[0;32m✓") {
		t.Errorf("shown:\n%.300q", got.Shown)
	}
	if strings.Contains(got.Text+got.Excerpt, "\x1b") {
		t.Error("the text for prompts holds an escape code")
	}
	lines := strings.Split(terminal.Plain(got.Shown), "\n")
	if at, found := FailureAt(lines); !found || lines[at] != "not ok 7 - totals" {
		t.Errorf("the failure is at %q", lines[at])
	}
}

func TestErasedLinesReachNoPrompt(t *testing.T) {
	got := outputOf("start\nerror: not yet\n1 of 2\n\x1b[2K\x1b[1A\x1b[2K\x1b[1A\x1b[2K\x1b[G2 of 2\n")
	if got.Text != "start\n2 of 2\n" || got.Excerpt != "start\n2 of 2" {
		t.Errorf("text %q, excerpt %q", got.Text, got.Excerpt)
	}
}
