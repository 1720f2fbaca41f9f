package pipeline

import (
	"fmt"
	"strings"
	"testing"

	"github.com/atelier-works/factory/internal/work"
)

func TestOnlyAfterOrdersTheParts(t *testing.T) {
	for body, want := range map[string]string{
		"It builds on the parser. See #1.": "<nil>",
		"Write the docs. Depends on #1":    "the body of part 2 says that it depends on",
	} {
		reply := draftReply{Outcome: work.DraftSplit, Parts: []work.Part{{Title: "Parser"}, {Title: "Docs", Body: body, After: []int{1}}}}
		if got := fmt.Sprint(reply.Check()); !strings.HasPrefix(got, want) {
			t.Errorf("%q: got %s, want %s", body, got, want)
		}
	}
}
