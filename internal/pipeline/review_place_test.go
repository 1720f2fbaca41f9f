package pipeline

import (
	"testing"

	"github.com/atelier-works/factory/internal/github"
	"github.com/atelier-works/factory/internal/work"
)

func TestWhoseCodeAReviewMayRun(t *testing.T) {
	t.Parallel()
	labelled, followUp, preview := work.Item{Actor: "maintainer"}, work.Item{Actor: "maintainer", ParentID: 1}, work.Item{}
	for name, c := range map[string]struct {
		it              work.Item
		fork, own, want bool
	}{
		"factory's own":             {followUp, false, true, true},
		"a branch, labelled":        {labelled, false, false, true},
		"a branch, pushed to since": {followUp, false, false, false},
		"a branch, in a preview":    {preview, false, false, false},
		"a fork, labelled":          {labelled, true, false, false},
	} {
		if got := mayRun(c.it, github.Pull{Fork: c.fork}, c.own); got != c.want {
			t.Errorf("%s: got %t", name, got)
		}
	}
}
