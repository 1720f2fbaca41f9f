package crash_test

import (
	"sync"
	"testing"

	"github.com/atelier-works/factory/e2e/rig"
	"github.com/atelier-works/factory/internal/sim/github"
)

// commandJourney has a command taken in each of the three places for one, and
// two refused. One that was obeyed twice would leave another item or another refusal.
func commandJourney() scenario {
	return scenario{
		name: "commands", sample: 3,
		begin: func(t *testing.T) (*rig.World, func(*rig.Daemon) bool) {
			t.Helper()
			w := rig.New(t, rig.Options{})
			w.Repo.Commit(w.Maintainer, "topic", "Add a list", github.Files{"list.txt": "one\ntwo\n"})
			pull := w.Repo.OpenPull(w.Maintainer, github.PullOptions{Title: "Add a list", Head: "topic"})
			speak := sync.OnceFunc(func() {
				pull.Comment(w.Maintainer, "/factory pause")
				pull.Comment(w.Maintainer, "/factory merge")
				pull.Review(w.Maintainer, github.Commented, "/factory resume",
					github.LineComment{Path: "list.txt", Line: 1, Body: "/factory fix"},
					github.LineComment{Path: "list.txt", Line: 2, Body: "/factory merge"})
			})
			return w, func(*rig.Daemon) bool {
				speak()
				return w.Count("commands") == 5 && w.Count("conversations WHERE due_at IS NOT NULL") == 0 && atRest(w)
			}
		},
		want: footprint{
			Items: "pr_fix:reviewed", Branches: 1, Pulls: 1, Commits: 1,
			PullComments: 3, Reviews: 1, Threads: 2, ThreadComments: 3, Reactions: 3,
		},
	}
}
