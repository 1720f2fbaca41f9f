package release_test

import (
	"testing"

	"github.com/atelier-works/factory/e2e/rig"
	"github.com/atelier-works/factory/internal/sim/github"
	"github.com/atelier-works/factory/internal/view"
	"github.com/atelier-works/factory/internal/work"
)

// Release 1 ran the checks in the agent's own tree, so its "passed" is not repeated.
func TestWhatTheFirstReleaseCheckedIsUnverified(t *testing.T) {
	t.Parallel()
	w := rig.New(t, rig.Options{Repo: github.RepoOptions{Files: github.Files{".factory.yaml": "{protected_paths: [notes/], checks: ['true']}"}}})
	w.CarryPulls()
	d, issue := w.Serve(), w.Label("Greet", "")
	d.Approve(issue.Number)
	d.AwaitItem(work.Issue, issue.Number, "asking about its change", func(it view.Item) bool {
		return d.Item(it.ID).Approvals[0].Kind == work.ChangeRequest
	})
	rig.SQL[int](w, `UPDATE item_commits
		SET verdict = NULL, progress = (progress::jsonb - 'verdict' || '{"checks": [{"command": "true", "passed": true}], "unchecked": ""}')::json`)
	d.Approve(issue.Number)
	d.Await(issue.Number, work.PROpen)
	rig.Contains(t, "the description", w.Repo.Pulls()[0].State().Body, "`true` is unverified. An earlier release of factory ran it, and it passed")
	pull := w.Repo.Pulls()[0]
	w.Repo.SetCheck(pull.State().HeadSHA, github.Check{Name: "ci", Conclusion: "success"})
	rig.Contains(t, "the ready message", w.AwaitMessage("is ready to merge"), "but unverified")
}
