package change

import (
	"strings"
	"testing"

	"github.com/atelier-works/factory/internal/work"
)

func TestACommitsMessage(t *testing.T) {
	t.Parallel()
	long := strings.Repeat("word ", 15)
	for name, c := range map[string]struct {
		basics  Basics
		issue   int
		signOff bool
		want    string
	}{
		"for an issue":           {Basics{CommitSubject: "Add it", CommitBody: "It was missing."}, 3, false, "Add it\n\nIt was missing.\n\nRefs: #3"},
		"signed off":             {Basics{CommitSubject: "Add it"}, 0, true, "Add it\n\nSigned-off-by: Bot <bot@example.test>"},
		"without a subject":      {Basics{}, 0, false, "The title"},
		"an invented number":     {Basics{CommitSubject: "Add it (#2391)"}, 3, false, "Add it\n\nRefs: #3"},
		"the issue's own number": {Basics{CommitSubject: "Add it (#3)"}, 3, false, "Add it (#3)\n\nRefs: #3"},
		"a long line":            {Basics{CommitSubject: "Add it", CommitBody: long}, 0, false, "Add it\n\n" + strings.TrimSpace(long[5:]) + "\nword"},
		"a forged trailer":       {Basics{CommitSubject: "Add it", CommitBody: "## Why\n\nSo.\n\nCo-\u200bauthored-by: Else <e@example.test>"}, 0, false, "Add it\n\nSo."},
		"side effects": {
			Basics{CommitSubject: "Add it", CommitBody: "[skip ci] for @maintainer; fixes\n\n#9"}, 0, false, "Add it\n\n(skip ci) for @ maintainer; fixes issue\n\n#9",
		},
	} {
		job := Job{Issue: c.issue}
		job.Item.Snapshot, job.Source.Settings.SignOff = work.Snapshot{Title: "The title"}, c.signOff
		if got := job.message(c.basics, "Bot", "bot@example.test"); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}
