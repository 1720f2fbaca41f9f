package post_test

import (
	"strings"
	"testing"

	"github.com/atelier-works/factory/internal/post"
	"github.com/atelier-works/factory/internal/work"
)

func TestAPublicStatusSaysThatItIsBlockedButNotByWhat(t *testing.T) {
	own, hidden := work.IssueRef{Repo: "acme/app", Number: 1}, work.IssueRef{Repo: "acme/hidden", Number: 7}
	for want, blockage := range map[string]work.Blockage{
		"what blocks it is closed":   {Open: []work.IssueRef{hidden}},
		"in turn waits for this one": {Open: []work.IssueRef{hidden}, Circle: []work.IssueRef{own, hidden, own}},
	} {
		if got := (post.Status{Standing: blockage.Standing(1)}).Render(); !strings.Contains(got, want) || strings.Contains(got, hidden.Repo) {
			t.Errorf("got %q, want %q and no blocker's name", got, want)
		}
	}
}
