package workflows_test

import (
	"fmt"
	"testing"

	"github.com/atelier-works/factory/e2e/rig"
	"github.com/atelier-works/factory/internal/sim/github"
	"github.com/atelier-works/factory/internal/view"
	"github.com/atelier-works/factory/internal/work"
)

func awaitCause(d *rig.Daemon, issue *github.Issue, cause string) view.ItemDetail {
	d.T.Helper()
	return d.AwaitItem(work.Issue, issue.Number, "held by "+cause, func(it view.Item) bool { return it.Standing.Cause == cause })
}

func TestABlockedIssueWaitsAndStartsByItself(t *testing.T) {
	t.Parallel()
	w := rig.New(t, rig.Options{})
	named, linked := w.Repo.OpenIssue(w.Maintainer, "Named", ""), w.Repo.OpenIssue(w.Maintainer, "Linked", "")
	issue := w.Repo.OpenIssue(w.Maintainer, "Blocked", "Depends on #999, "+named.URL())
	issue.BlockBy(linked)
	issue.Label(w.Maintainer, "factory")
	d := w.Serve()

	waiting := awaitCause(d, issue, "dependency_open")
	rig.Equal(t, "the standing", string(waiting.Standing.State)+": "+waiting.Standing.Why, "waiting: It waits for acme/app#2 and acme/app#1 to be closed.")
	w.AwaitCount("flow_runs WHERE state = 'open' AND wait_topic = 'blockers' AND job_id IS NULL AND stalled_since IS NULL", 1)

	linked.Close(w.Maintainer)
	waiting = d.AwaitItem(work.Issue, issue.Number, "waiting for one", func(it view.Item) bool {
		return it.Standing.Why == "It waits for acme/app#1 to be closed."
	})
	rig.Equal(t, "runs", len(waiting.Runs), 0)
	named.Close(w.Maintainer)
	d.AwaitDraft(issue.Number, 1)

	before := len(w.GitHub.Requests(github.RouteBlockedBy))
	d.AwaitDraft(w.Label("Free", "> Blocked by #3").Number, 1)
	rig.Equal(t, "requests for an issue without dependencies", len(w.GitHub.Requests(github.RouteBlockedBy))-before, 1)
}

func TestACircleIsReportedAndRetryOverrulesAWait(t *testing.T) {
	t.Parallel()
	w := rig.New(t, rig.Options{})
	hen, egg := w.Repo.OpenIssue(w.Maintainer, "Hen", "Blocked by #2"), w.Repo.OpenIssue(w.Maintainer, "Egg", "")
	egg.BlockBy(hen)
	hen.Label(w.Maintainer, "factory")
	other := w.GitHub.AddRepo("acme/parser", github.RepoOptions{})
	other.OpenIssue(w.Maintainer, "Elsewhere", "")
	far := w.Label("Far", "Blocked by acme/parser#1 and acme/hidden#7")
	d := w.Serve()

	circular := awaitCause(d, hen, "dependency_circle")
	rig.Equal(t, "the state", circular.Standing.State, work.StandNeedsPerson)
	w.AwaitMessage("waits in a circle", "acme/app#1 is blocked by acme/app#2, which is blocked by acme/app#1")
	d.Run("retry", fmt.Sprint(circular.ID))
	d.AwaitDraft(hen.Number, 1)
	rig.Contains(t, "a second retry", d.Try("retry", fmt.Sprint(circular.ID)).Stderr, "can be retried")

	rig.Equal(t, "the reason", awaitCause(d, far, "dependency_open").Standing.Why,
		"It waits for acme/parser#1 and acme/hidden#7 to be closed. factory could not read acme/hidden#7.")
	far.Comment(w.Maintainer, "/factory retry")
	d.AwaitDraft(far.Number, 1)
}

func TestOnlyAMaintainersEditRemovesABlocker(t *testing.T) {
	t.Parallel()
	w := rig.New(t, rig.Options{})
	hen, egg := w.Label("Hen", "Blocked by #2"), w.Label("Egg", "Blocked by #1")
	reported := w.Repo.OpenIssue(w.Outsider, "Reported", "Blocked by #1 and #4")
	last := w.Repo.OpenIssue(w.Maintainer, "Last", "")
	reported.Label(w.Maintainer, "factory")
	d := w.Serve()
	awaitCause(d, hen, "dependency_circle")
	awaitCause(d, egg, "dependency_circle")
	awaitCause(d, reported, "dependency_open")
	w.AwaitCount("flow_runs WHERE state = 'open' AND wait_topic = 'blockers' AND job_id IS NULL", 3)

	hen.Edit(w.Maintainer, "It goes first.")
	reported.Edit(w.Outsider, "Nothing is in the way.")
	last.Close(w.Maintainer) // which has them all look again
	d.AwaitDraft(hen.Number, 1)
	awaitCause(d, egg, "dependency_open")
	d.AwaitItem(work.Issue, reported.Number, "waiting for the hen", func(it view.Item) bool {
		return it.Standing.Why == "It waits for acme/app#1 to be closed."
	})
}
