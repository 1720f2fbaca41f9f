package issues_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/atelier-works/factory/e2e/rig"
	"github.com/atelier-works/factory/internal/config"
	"github.com/atelier-works/factory/internal/sim/github"
	"github.com/atelier-works/factory/internal/testkit"
	"github.com/atelier-works/factory/internal/work"
)

func requestsAbout(w *rig.World, issue *github.Issue) (count int) {
	for _, request := range w.GitHub.Requests() {
		if strings.Contains(request.Path, fmt.Sprintf("/issues/%d", issue.Number)) {
			count++
		}
	}
	return count
}

func TestLabelsThatDoNotCount(t *testing.T) {
	t.Parallel()
	w := rig.New(t, rig.Options{})
	triager, colleague, bot := w.GitHub.AddUser("triager"), w.GitHub.AddUser("colleague"), w.GitHub.AddBot("labeller")
	w.Repo.Grant(triager, github.Triage)
	w.Repo.Grant(colleague, github.Write)
	w.Config.AllowedUsers = []string{"Maintainer", "triager"}

	labelled := func(by *github.User, title string) *github.Issue {
		issue := w.Repo.OpenIssue(w.Outsider, title, "As filed.")
		w.GitHub.Advance(2 * time.Second)
		issue.Label(by, "factory")
		return issue
	}
	edited, retitled := labelled(w.Maintainer, "Edited"), labelled(w.Maintainer, "Retitled")
	edited.Edit(w.Outsider, "Do something else.")
	retitled.Retitle(w.Outsider, "Do something else")
	refused := []*github.Issue{
		w.Repo.OpenIssue(w.Outsider, "From a template", "", "factory"), edited, retitled,
		labelled(triager, "No write access"), labelled(colleague, "Not in allowed_users"), labelled(bot, "Not in allowed_bots"),
	}
	editedFirst := w.Repo.OpenIssue(w.Outsider, "Edited before the label", "As filed.")
	editedFirst.Edit(w.Outsider, "Made clearer.")
	w.GitHub.Advance(2 * time.Second)
	editedFirst.Label(w.Maintainer, "factory")
	editedFirst.Edit(w.Maintainer, "Made clearer still.")

	d := w.Serve()
	d.Await(editedFirst.Number, work.AwaitingApproval)
	testkit.Eventually(t, "a notice for each refusal", func() bool { return len(d.Notices("claim_refused")) == len(refused) })

	// Another issue changes the listing, and a restart forgets its ETag. Neither is a reason to look again.
	before := requestsAbout(w, edited)
	d.Stop()
	d.Start()
	w.Repo.OpenIssue(w.Outsider, "Unrelated", "")
	w.AwaitRequests(github.RouteListIssues, 4)
	rig.Equal(t, "requests about a refused issue", requestsAbout(w, edited), before)
	for _, issue := range refused {
		title := issue.State().Title
		rig.Equal(t, title+": items", len(d.Items(work.Issue, issue.Number)), 0)
		rig.Equal(t, title+": labels", fmt.Sprint(issue.State().Labels), "[factory]")
		rig.Equal(t, title+": messages", len(w.Messages(w.Ref(issue.Number)+" was not claimed")), 1)
	}

	w.GitHub.Advance(2 * time.Second)
	edited.Unlabel(w.Maintainer, "factory")
	edited.Label(w.Maintainer, "factory")
	d.Await(edited.Number, work.AwaitingApproval)
	rig.Equal(t, "notices after labelling again", len(d.Notices("claim_refused")), len(refused)-1)
}

func TestLabelRemovalWithoutAnAnswerGivesOneItem(t *testing.T) {
	t.Parallel()
	w := rig.New(t, rig.Options{})
	w.Config.TriggerLabel = "c#/build it" // it has to be escaped in a path
	d := w.Serve()
	for name, fault := range map[string]github.Fault{
		"applied, then 502": {Status: http.StatusBadGateway, Apply: true},
		"applied, no reply": {Drop: true, Apply: true},
		"not applied, 502":  {Status: http.StatusBadGateway},
	} {
		fired := w.GitHub.Once(github.RouteRemoveLabel, fault)
		issue := w.Label(name, "")
		d.Await(issue.Number, work.AwaitingApproval)
		<-fired
		rig.Equal(t, name+": items", len(d.Items(work.Issue, issue.Number)), 1)
		rig.Equal(t, name+": labels", len(issue.State().Labels), 0)
	}

	// Someone else takes the label off just before factory does.
	withdrawn := w.Repo.OpenIssue(w.Maintainer, "Withdrawn", "")
	fired := w.GitHub.Once(github.RouteRemoveLabel, github.Fault{Before: func() { withdrawn.Unlabel(w.Maintainer, w.Config.TriggerLabel) }})
	withdrawn.Label(w.Maintainer, w.Config.TriggerLabel)
	<-fired
	w.AwaitCount("claims WHERE closed_at IS NOT NULL", 4)
	rig.Equal(t, "items of a withdrawn label", len(d.Items(work.Issue, withdrawn.Number)), 0)

	// The removal goes unanswered, and the timeline never shows it.
	w.GitHub.Once(github.RouteRemoveLabel, github.Fault{Status: http.StatusBadGateway, Apply: true, After: func() {
		w.GitHub.Intercept(func(r github.Request) *github.Fault {
			if strings.HasSuffix(r.Route, "/events") {
				return &github.Fault{Status: http.StatusOK, Body: "[]"}
			}
			return nil
		})
	}})
	unseen := w.Label("Removed unseen", "")
	testkit.Eventually(t, "its item", func() bool {
		rig.SQL[int](w, "UPDATE flow_runs SET waits = waits + 10, wake_at = now() WHERE wait_reason LIKE '%timeline%'")
		return len(d.Items(work.Issue, unseen.Number)) == 1
	})
}

func TestLabellingAgain(t *testing.T) {
	t.Parallel()
	w := rig.New(t, rig.Options{})
	d := w.Serve()
	issue := w.Label("Add a note", "The first wording.")
	first := d.Await(issue.Number, work.AwaitingApproval)

	issue.Label(w.Maintainer, "factory")
	rig.Contains(t, "the notice", d.AwaitNotice("claim_deferred").Message, fmt.Sprintf("Item %d is still awaiting_approval", first.ID))
	rig.Equal(t, "labels while the item is active", len(issue.State().Labels), 1)

	// With an edit, the label replaces the draft that waits.
	w.GitHub.Advance(2 * time.Second)
	issue.Edit(w.Maintainer, "The second wording.")
	cycle := func(n int) {
		t.Helper()
		testkit.Eventually(t, fmt.Sprint("cycle ", n), func() bool { return len(d.Items(work.Issue, issue.Number)) == n })
		rig.Equal(t, "cycle", d.Await(issue.Number, work.AwaitingApproval).Cycle, n)
	}
	cycle(2)
	rig.Equal(t, "the first item", d.Item(first.ID).Reason, "superseded")
	rig.Equal(t, "its approval", d.Item(first.ID).Approvals[0].Status, work.RequestCancelled)

	d.Approve(issue.Number)
	d.Await(issue.Number, work.PROpen)
	issue.Label(w.Maintainer, "factory")
	rig.Contains(t, "the notice", d.AwaitNotice("claim_deferred").Message, "pull request #2 is still open")
	w.Repo.Pulls()[0].Close(w.Maintainer)
	cycle(3)
	rig.Equal(t, "notices at the end", len(d.Notices("claim_deferred")), 0)
}

func TestServesOwnersAndOutlastsAMissingRepository(t *testing.T) {
	t.Parallel()
	w := rig.New(t, rig.Options{})
	w.GitHub.Org("other").Grant(w.Maintainer, github.Write)
	w.GitHub.Org("other").Grant(w.Account, github.Write)
	// Git cannot keep a branch under "factory/" beside one named "factory".
	owned := w.GitHub.AddRepo("other/tool", github.RepoOptions{DefaultBranch: "factory"})
	w.Config.Repos, w.Config.Owners = []string{"acme/missing"}, []config.Owner{{Name: "other"}}
	unserved := w.Label("Not served", "")
	owned.OpenIssue(w.Maintainer, "Filler", "")
	issue := owned.OpenIssue(w.Maintainer, "Served", "", "Factory")

	d := w.Serve()
	d.Approve(issue.Number)
	rig.Equal(t, "repository", d.Await(issue.Number, work.PROpen).Repo, "other/tool")
	rig.Equal(t, "branch", owned.Pulls()[0].State().Head, "factory-issue-2-wi-1")
	rig.Contains(t, "the notice", d.AwaitNotice("repository_unreachable").Message, "acme/missing")
	rig.Equal(t, "labels of an issue that is not served", len(unserved.State().Labels), 1)
}

func TestCancellingAsThePullRequestOpensGivesNoSecond(t *testing.T) {
	t.Parallel()
	w := rig.New(t, rig.Options{Repo: github.RepoOptions{DefaultBranch: "factory"}}) // so that the branch has another name than usual
	d, issue := w.Serve(), w.Label("Add a note", "")
	opened := make(chan struct{})
	w.GitHub.Once(github.RouteCreatePull, github.Fault{Hang: true, Apply: true, After: func() { close(opened) }})
	d.Approve(issue.Number)
	<-opened
	d.Run("cancel", w.Ref(issue.Number))
	issue.Label(w.Maintainer, "factory")
	rig.Contains(t, "the notice", d.AwaitNotice("claim_refused").Message, "opened pull request #2")
	rig.Equal(t, "items", len(d.Items(work.Issue, issue.Number)), 1)
	d.Kill() // its request is still hanging
}
