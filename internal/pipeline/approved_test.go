package pipeline

import (
	"strings"
	"testing"

	"github.com/atelier-works/factory/internal/work"
)

func TestAFixIsToldTheApproversNote(t *testing.T) {
	t.Parallel()
	text := string((&approved{Draft: work.Draft{Summary: "Greet in English."}, Note: "Make it French."}).text())
	if !strings.Contains(text, "Greet in English.") || !strings.Contains(text, "Make it French.") {
		t.Errorf("the draft or the note is missing from:\n%s", text)
	}
}
