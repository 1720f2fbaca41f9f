package writes_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/atelier-works/factory/e2e/rig"
	"github.com/atelier-works/factory/internal/config"
	"github.com/atelier-works/factory/internal/sim/github"
	"github.com/atelier-works/factory/internal/view"
	"github.com/atelier-works/factory/internal/work"
)

func TestNothingIsWrittenForAnIssueThatWasJustClosed(t *testing.T) {
	t.Parallel()
	w := rig.New(t, rig.Options{})
	d := w.Serve()
	for _, c := range []struct {
		write string
		route string // of the request at which it is closed
		after string // the step that must be stored by then
		want  string // the comments, branches and pull requests in the end
	}{
		{"the requirements", github.RouteListComments, "draft", "0 0 0"},
		{"the push", github.RouteGitRefs, "verdict-1", "1 0 0"},
		{"the pull request", github.RouteGitPush, "verdict-1", "1 1 0"},
	} {
		issue := w.Label("Greet", "")
		it := d.Await(issue.Number, work.AwaitingApproval)
		stored := fmt.Sprintf("flow_steps s JOIN flow_runs r ON r.id = s.run_id WHERE r.item_id = %d AND s.name = '%s'", it.ID, c.after)
		stop := unseenByPolls(w, func(r github.Request) bool { return r.Route == c.route && w.Count(stored) > 0 }, func() { issue.Close(w.Maintainer) })
		d.Approve(issue.Number)
		rig.Equal(t, "reason before "+c.write, d.Await(issue.Number, work.Cancelled).Reason, "closed")
		rig.Equal(t, "comments, branches, pull requests before "+c.write, fmt.Sprint(len(issue.Comments()), len(w.Repo.Branches())-1, len(w.Repo.Pulls())), c.want)
		stop()
	}
}

func TestNothingIsWrittenForAPullRequestThatWasJustMerged(t *testing.T) {
	t.Parallel()
	for kind, after := range map[work.Kind]string{work.PRFix: "verdict-1", work.PRReview: "report"} {
		t.Run(string(kind), func(t *testing.T) {
			t.Parallel()
			w := rig.New(t, rig.Options{})
			w.CarryPulls()
			d, pull := w.Serve(), personsPull(w)
			head := w.Repo.Head("topic")
			unseenByPolls(w, func(github.Request) bool { return w.Count("flow_steps WHERE name = '"+after+"'") > 0 }, func() { pull.Merge(w.Maintainer) })
			pull.Label(w.Maintainer, map[work.Kind]string{work.PRFix: w.Config.FixLabel, work.PRReview: w.Config.ReviewLabel}[kind])
			rig.Equal(t, "reason", d.AwaitCycle(kind, pull.Number, 1, work.Cancelled).Reason, "closed")
			rig.Equal(t, "the branch", w.Repo.Head("topic"), head)
			rig.Equal(t, "reviews, with replies", len(pull.Reviews()), 1)
		})
	}
}

func TestAThreadThatWasDeletedGetsNoReply(t *testing.T) {
	t.Parallel()
	w := rig.New(t, rig.Options{})
	w.CarryPulls()
	pull := personsPull(w)
	w.GitHub.Once(github.RouteGitPush, github.Fault{Before: func() { pull.DeleteThread(pull.Threads()[0].ID) }})
	pull.Label(w.Maintainer, w.Config.FixLabel)
	w.Serve().AwaitCycle(work.PRFix, pull.Number, 1, work.RereviewRequested)
	rig.Equal(t, "replies sent", len(w.GitHub.Requests(github.RouteReply)), 0)
}

func TestAChangeThatAwaitsApprovalOutlivesAnotherLabel(t *testing.T) {
	t.Parallel()
	w := rig.New(t, rig.Options{Repo: github.RepoOptions{Files: github.Files{config.RepoFile: "protected_paths: ['notes/**']"}}})
	d, issue := w.Serve(), w.Label("Greet", "The first wording.")
	d.Approve(issue.Number)
	it := awaitChangeRequest(d, issue.Number)

	w.GitHub.Advance(2 * time.Second)
	issue.Edit(w.Maintainer, "The second wording.")
	issue.Label(w.Maintainer, w.Config.TriggerLabel)
	rig.Contains(t, "the notice", d.AwaitNotice("claim_deferred").Message, fmt.Sprintf("Item %d is still awaiting_approval", it.ID))
	d.Approve(issue.Number)
	done := d.Await(issue.Number, work.PROpen)
	rig.Equal(t, "the item and its editing runs", fmt.Sprint(done.ID, editingRuns(done)), fmt.Sprint(it.ID, 1))
}

func awaitChangeRequest(d *rig.Daemon, number int) view.ItemDetail {
	d.T.Helper()
	return d.AwaitItem(work.Issue, number, "asking about its change", func(it view.Item) bool {
		return it.Status == work.AwaitingApproval && d.Item(it.ID).Approvals[0].Kind == work.ChangeRequest
	})
}
