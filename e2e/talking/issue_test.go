package talking_test

import (
	"crypto/rand"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/atelier-works/factory/e2e/rig"
	"github.com/atelier-works/factory/internal/sim/github"
	"github.com/atelier-works/factory/internal/testkit"
	"github.com/atelier-works/factory/internal/work"
)

func TestCommandsOnAnIssue(t *testing.T) {
	t.Parallel()
	w := rig.New(t, rig.Options{})
	w.Config.AllowedBots = []string{"helper"}
	d := w.Serve()
	w.Serve() // it reads the same comments
	issue := talk{w.Label("Greet", "Please."), w}
	issue.command("/factory steer Keep it short.") // before the claim has made an item
	issue.command("@factory-bot and in French")
	id := d.AwaitDraft(issue.Number, 1).ID
	rig.Equal(t, "steering", strings.Join(rig.SQL[string](w, "SELECT actor || ': ' || text FROM steering_messages ORDER BY id"), " "),
		"maintainer: Keep it short. maintainer: and in French")

	bot := w.GitHub.AddBot("helper")
	unheard := []int64{
		issue.Comment(w.Outsider, "/factory cancel"), issue.Comment(w.Outsider, "/factory what"),
		issue.Comment(bot, "/factory what"), issue.Comment(bot, "@factory-bot cancel"), issue.Comment(w.GitHub.AddBot("other"), "/factory cancel"),
		issue.Comment(w.Maintainer, "Would `/factory cancel` end it?"),
	}
	issue.refused("/factory what", "takes `steer`")
	issue.refused("/factory fix", "is for a pull request")
	issue.refused("/factory approve", "`approval.on_github` is off")
	issue.refused("/factory retry", "can be retried")

	rig.SQL[int](w, "UPDATE approval_requests SET expires_at = now()")
	d.Await(issue.Number, work.Expired)
	issue.command("/factory retry One more week.")
	rig.Equal(t, "after the retry", d.Item(id).Status, work.AwaitingApproval)
	issue.command("Not this one after all.\n\n/factory cancel")
	rig.Equal(t, "after the cancel", d.Item(id).ReasonMessage, "Cancelled by maintainer.")

	awaitSilence(w)
	rig.Equal(t, "refusals", len(issue.refusals()), 4)
	rig.Equal(t, "reactions sent", len(w.GitHub.Requests(github.RouteReact)), 4)
	for _, comment := range unheard {
		rig.Equal(t, "reactions to what is no command", len(issue.Reactions(comment)), 0)
	}
	w.AwaitRequests(github.RouteListIssues, 4)
	w.GitHub.ClearRequests()
	w.AwaitRequests(github.RouteListIssues, 2)
	rig.Equal(t, "readings of comments while nothing changes", len(w.GitHub.Requests(github.RouteListComments)), 0)
}

func TestADraftIsDecidedWhereItIsShown(t *testing.T) {
	t.Parallel()
	w := rig.New(t, rig.Options{})
	w.Config.Approval.OnGitHub, w.Config.Implement.Enabled, w.Config.GitHub.Commands = true, false, false
	d := w.Serve()
	issue := talk{w.Label("Greet", "Please."), w}
	criterion := d.AwaitDraft(issue.Number, 1).Approvals[0].Draft.AcceptanceCriteria[0]
	off := issue.Comment(w.Maintainer, "/factory cancel")
	issue.refused("/factory reject", "needs a reason")
	rig.Equal(t, "reactions while github.commands is off", len(issue.Reactions(off)), 0)
	awaitSilence(w)

	// Unlike an outage, which is waited out, this uses up a step's three tries.
	mend := w.GitHub.Intercept(func(r github.Request) *github.Fault {
		if r.Route == github.RouteListComments {
			return &github.Fault{Status: http.StatusUnprocessableEntity}
		}
		return nil
	})
	approval := issue.Comment(w.Maintainer, "Looks good\n/factory approve")
	d.AwaitNotice("comments_unread")
	mend()
	issue.awaitReaction(approval)
	d.Await(issue.Number, work.Approved)
	d.AwaitNoNotice("comments_unread")

	comments := issue.Comments()
	rig.Contains(t, "the draft", comments[0].Body, criterion)
	last := comments[len(comments)-1].Body
	rig.Contains(t, "the approval", last, "approved by maintainer", fmt.Sprint("#issuecomment-", comments[0].ID))
	rig.Lacks(t, "the approval", last, criterion)
}

func TestHistoryIsNotObeyed(t *testing.T) {
	t.Parallel()
	w := rig.New(t, rig.Options{})
	pull := talk{personsPull(w, w.Maintainer, "topic").Issue, w}
	longAgo := func() int64 {
		written := time.Now()
		id := pull.Comment(w.Maintainer, "/factory review")
		testkit.Eventually(t, "the second to end", func() bool { return time.Since(written) > 2*time.Second })
		return id
	}
	first := longAgo()
	d := w.Serve()
	pull.refused("/factory resume", "is not paused")

	d.Stop()
	w.Config.GitHub.Commands = false
	d.Start()
	longAgo()
	d.Stop()
	w.Config.GitHub.Commands = true
	d.Start()
	pull.refused("/factory resume", "is not paused")

	w.GitHub.Advance(2 * time.Second)
	pull.EditComment(w.Maintainer, first, "/factory fix\n/factory review")
	rig.Contains(t, "the refusal", pull.awaitRefusal(first), "was edited")

	// What is written while the daemon is down is no history.
	d.Stop()
	meanwhile := pull.Comment(w.Maintainer, "/factory pause")
	d.Start()
	pull.awaitReaction(meanwhile)
	awaitSilence(w)
	rig.Equal(t, "items", w.Count("work_items"), 0)
	rig.Equal(t, "refusals", len(pull.refusals()), 3)
}

func TestAWebhookBringsACommand(t *testing.T) {
	t.Parallel()
	w := rig.New(t, rig.Options{})
	w.Env["FACTORY_WEBHOOK_SECRET"] = rand.Text()
	w.GitHub.Intercept(func(r github.Request) *github.Fault {
		if r.Route == github.RouteListIssues {
			return &github.Fault{Status: http.StatusOK, Body: "[]"}
		}
		return nil
	})
	d := w.Serve()
	issue := talk{w.Repo.OpenIssue(w.Maintainer, "Greet", "Please."), w}
	id := issue.Comment(w.Maintainer, "/factory cancel")
	payload := fmt.Sprintf(`{"action": "created", "issue": {"number": %d, "state": "open", "comments": 0, "updated_at": %q}, "repository": {"id": %d}}`,
		issue.Number, issue.Comments()[0].Created.Format(time.RFC3339), w.Repo.ID)
	for range 2 {
		status, _ := d.Deliver(w.Env["FACTORY_WEBHOOK_SECRET"], "issue_comment", payload)
		rig.Equal(t, "the delivery", status, http.StatusAccepted)
	}
	rig.Contains(t, "the refusal", issue.awaitRefusal(id), "no work on this issue")
	awaitSilence(w)
	rig.Equal(t, "refusals", len(issue.refusals()), 1)
}
