package console_test

import (
	"net/http"
	"testing"

	"github.com/atelier-works/factory/e2e/rig"
	"github.com/atelier-works/factory/internal/sim/github"
	"github.com/atelier-works/factory/internal/view"
	"github.com/atelier-works/factory/internal/work"
)

func TestTheApproverLearnsWhatCannotBeVerified(t *testing.T) {
	t.Parallel()
	gate := rig.NewGate(t)
	w := rig.New(t, rig.Options{Repo: github.RepoOptions{Files: github.Files{
		".factory.yaml": "checks: [curl -fsS " + gate.URL + ", absent-linter, sh tests]",
		"tests":         "echo 1..2; echo ok 1; printf '\\033[31mnot ok 2\\033[0m - %s\\n' \"" + hostile + "\"; exit 1",
	}}})
	w.Config.Sandbox.AllowHosts = []string{gate.Host}
	d := w.Serve()
	me, issue := operator(d), w.Label("Greet", "")
	it := d.AwaitDraft(issue.Number, 1)
	me.get(approvalPath(it.Approvals[0])).is(http.StatusOK, "still running on the base commit")

	gate.Open()
	w.AwaitMessage("has trouble on its base", "`absent-linter` is unverified")
	d.AwaitItem(work.Issue, issue.Number, "with a baseline", func(it view.Item) bool { return d.Item(it.ID).Baseline != nil })
	me.get(approvalPath(it.Approvals[0])).is(http.StatusOK, "is unverified. It needs <code>absent-linter</code>", "fails 1 test").lacks(hostile, "still running")

	d.Approve(issue.Number)
	d.Await(issue.Number, work.PROpen)
	me.get(itemPath(it.ID)).is(http.StatusOK, "is unverified.")
	me.get(itemPath(it.ID)+"?tab=checks").is(http.StatusOK, "apart from 1 test", "not ok 2 - "+hostile, "[exit status 127]").lacks(hostile, "[31m", "U+001B")
}
