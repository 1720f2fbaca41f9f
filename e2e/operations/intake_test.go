package operations_test

import (
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/atelier-works/factory/e2e/rig"
	"github.com/atelier-works/factory/internal/api"
	"github.com/atelier-works/factory/internal/sim/github"
	"github.com/atelier-works/factory/internal/testkit"
	"github.com/atelier-works/factory/internal/view"
	"github.com/atelier-works/factory/internal/work"
)

func TestSubmitCreatesOneIssueForEachKey(t *testing.T) {
	t.Parallel()
	w := rig.New(t, rig.Options{})
	d := w.Serve()
	body := writeFile(d, "body.md", "Say hello. The token is "+w.Account.Token+".\n")
	submit := []string{"submit", rig.RepoName, "--title", "Greet", "--body-file", body, "--key", "ticket-7"}

	d.Run(submit...)
	drafted := d.AwaitDraft(1, 1)
	again := runJSON[api.Receipt](d, submit...)
	rig.Equal(t, "the item of a repeat", *again.ItemID, drafted.ID)
	rig.Equal(t, "repeated", again.Repeated, true)
	refused(d, 1, append(slices.Clone(submit), "--title", "Another"), "Idempotency-Key", "another submission")
	rig.Equal(t, "issues", len(w.Repo.Issues()), 1)

	issue := w.Repo.Issues()[0].State()
	rig.Contains(t, "the issue", issue.Body, "Say hello.", "Submitted through factory by "+drafted.Events[0].Actor)
	rig.Equal(t, "the token is in the issue", strings.Contains(issue.Body, w.Account.Token), false)
	rig.Equal(t, "labels", len(issue.Labels), 0)
	d.Approve(1)
	d.Await(1, work.PROpen)

	direct := runJSON[api.Receipt](d, "submit", rig.RepoName, "--title", "Wave", "--body-file", body, "--direct")
	done := d.Await(*direct.Number, work.PROpen)
	rig.Equal(t, "approvals of a direct item", len(done.Approvals), 0)
	rig.Equal(t, "its second status", done.Events[1].To, work.Approved)
	rig.Equal(t, "it was drafted", slices.ContainsFunc(done.Runs, func(run view.AgentRun) bool { return run.Stage != "implement" }), false)
	rig.Contains(t, "its requirements", rig.SQL[string](w, "SELECT draft::text FROM requirement_drafts ORDER BY item_id DESC")[0], "Say hello.")

	w.Config.Approval.SelfApproval = false
	reload(d)
	refused(d, 1, []string{"submit", rig.RepoName, "--title", "Bow", "--body-file", body, "--direct"}, "approval.self_approval")
}

func TestIntakeSurvivesFaults(t *testing.T) {
	t.Parallel()
	w := rig.New(t, rig.Options{})
	d := w.Serve()
	submit := func(title string) []string { return []string{"submit", rig.RepoName, "--title", title} }

	w.GitHub.Once(github.RouteCreateIssue, github.Fault{Status: http.StatusBadGateway, Apply: true})
	d.Run(submit("The reply is lost")...)
	d.AwaitDraft(1, 1)

	// The daemon dies when GitHub has made the issue and has yet to say so.
	var killed atomic.Bool
	w.GitHub.Once(github.RouteCreateIssue, github.Fault{After: func() { d.Kill(); killed.Store(true) }})
	d.Try(submit("The daemon is killed")...)
	testkit.Eventually(t, "the daemon to be killed", killed.Load)
	d.Start()
	rig.Equal(t, "the item after the crash", d.AwaitDraft(2, 1).ID, *runJSON[api.Receipt](d, submit("The daemon is killed")...).ItemID)

	w.GitHub.Once(github.RouteCreateIssue, github.Fault{Status: http.StatusGone, Body: `{"message":"Issues are disabled for this repo"}`})
	refused(d, 1, submit("GitHub refuses"), "issues turned off", "again")
	d.AwaitNotice("intake_failed")
	d.Run(submit("GitHub refuses")...)
	d.AwaitDraft(3, 1)
	d.AwaitNoNotice("intake_failed")

	// GitHub never got this one, which is known only once it has had time to show it.
	w.GitHub.Once(github.RouteCreateIssue, github.Fault{Status: http.StatusBadGateway})
	queued := newContract(d).call(http.MethodPost, "/intake", `{"repo": "acme/app", "title": "GitHub is down"}`)
	rig.Equal(t, "the status while GitHub is down", queued.status, http.StatusAccepted)
	testkit.Eventually(t, "the queued issue", func() bool {
		w.SkipSettling()
		return len(d.Items(work.Issue, 4)) == 1
	})
	rig.Equal(t, "issues", len(w.Repo.Issues()), 4)
}
