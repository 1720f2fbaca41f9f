package crash_test

import (
	"testing"

	"github.com/atelier-works/factory/e2e/rig"
	"github.com/atelier-works/factory/internal/sim/github"
)

// updateJourney has the base move under a pull request that the rules want up to date.
func updateJourney() scenario {
	return scenario{
		name: "update", sample: 2, shared: 5,
		begin: func(t *testing.T) (*rig.World, func(*rig.Daemon) bool) {
			t.Helper()
			w := rig.New(t, rig.Options{})
			w.CarryPulls()
			w.Config.Review.Auto = false
			w.Repo.SetRules(github.Rule{Branches: "main", RequiredChecks: []string{"test"}, UpToDate: true})
			w.Label("Greet the reader", "We should say hello.")
			return w, func(d *rig.Daemon) bool {
				approveDrafts(d)
				for _, pull := range w.Repo.Pulls() {
					if _, moved := w.Repo.File("main", "later.txt"); !moved {
						w.Repo.Commit(w.Maintainer, "main", "Move on", github.Files{"later.txt": "later\n"})
					}
					if head := pull.State().HeadSHA; len(w.Repo.Checks(head)) == 0 {
						w.Repo.SetCheck(head, github.Check{Name: "test", Conclusion: github.Success})
					}
				}
				// Without its note of the update, factory would wait for the author of a commit that it takes for a person's.
				return w.Count("pull_requests WHERE ready_at IS NOT NULL AND cardinality(updated_from) = 1") > 0 && atRest(w)
			}
		},
		want: footprint{
			Items: "issue:pr_open", FinishedRuns: "requirements implement",
			IssueComments: 1, Branches: 1, Pulls: 1, Commits: 2,
		},
	}
}
