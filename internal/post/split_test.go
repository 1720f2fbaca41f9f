package post_test

import (
	"strings"
	"testing"

	"github.com/atelier-works/factory/internal/post"
	"github.com/atelier-works/factory/internal/prompt"
	"github.com/atelier-works/factory/internal/work"
)

func TestAnApproversNoteBlocksNoPart(t *testing.T) {
	for _, note := range []string{"Only the docs wait. Depends on #40", "Blocked by:\n- #40\n\nAsk @ann."} {
		text := post.PartText(1, work.Part{Body: "Docs.", After: []int{1}}, post.Signoff{Note: note}, map[int]int{1: 2})
		if blockers := prompt.Blockers(prompt.Text(text)); len(blockers) != 1 || blockers[0].Number != "2" || !strings.Contains(text, note) {
			t.Errorf("%v block this part:\n%s", blockers, text)
		}
	}
}
