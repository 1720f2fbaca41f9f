package brief

import (
	"strings"
	"testing"

	"github.com/atelier-works/factory/internal/prompt"
)

func TestAMaintainersWordsAreDroppedLast(t *testing.T) {
	t.Parallel()
	const each = 1000
	says := func(author prompt.Text, role prompt.Role) prompt.Saying {
		return prompt.Saying{Author: author, Role: role, Body: prompt.Text(strings.Repeat("x", each-frameBytes))}
	}
	for room, want := range map[int]string{4 * each: "abcd", 3 * each: "acd", 2 * each: "ac", each: "c", 0: "c"} {
		b := prompt.Brief{Said: []prompt.Saying{
			says("a", prompt.Maintainer), says("b", prompt.Reporter), says("c", prompt.Maintainer), says("d", prompt.Reviewer),
		}}
		fit(&b, room)
		var kept []byte
		for _, saying := range b.Said {
			kept = append(kept, saying.Author...)
		}
		if string(kept) != want || b.Omitted != 4-len(want) || len(b.Dropped) != b.Omitted {
			t.Errorf("in %d bytes: kept %s, counted %d and named %d; want %s kept", room, kept, b.Omitted, len(b.Dropped), want)
		}
	}
}
