package pulls_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/atelier-works/factory/e2e/rig"
	"github.com/atelier-works/factory/internal/sim/agent"
	"github.com/atelier-works/factory/internal/sim/github"
	"github.com/atelier-works/factory/internal/sim/model"
	"github.com/atelier-works/factory/internal/work"
)

// With a personal token, factory and the person who reviews are one account.
func TestNoLoopWithAPersonalTokenOrABot(t *testing.T) {
	t.Parallel()
	w := newWorld(t, rig.Options{})
	echo := w.GitHub.AddBot("echo")
	w.Env["GITHUB_TOKEN"], w.Config.AllowedBots = w.Maintainer.Token, []string{"echo"}
	d := w.Serve()
	p := ownPulls(d, "Greet")[0]
	p.await(work.PRReview, 1, work.Reviewed)

	p.Review(w.Maintainer, github.Commented, "Please explain it.")
	p.await(work.PRFix, 1, work.RereviewRequested)
	p.Comment(echo, "I saw your comment.")
	p.Review(w.Outsider, github.ChangesRequested, "Start again.")
	p.await(work.PRReview, 2, work.Reviewed)
	p.awaitRest()
	rig.Equal(t, "follow-ups", p.causes(), "own_push feedback own_push")
	rig.Equal(t, "comments", len(p.Comments()), 2)
	rig.Equal(t, "reviewers", len(p.State().RequestedReviewers), 0)
}

func TestASpentBudgetIsNeverReady(t *testing.T) {
	t.Parallel()
	w := newWorld(t, rig.Options{Agent: agent.Options{CostUSD: 1}})
	w.Config.Budget.RunUSD, w.Config.Budget.ItemUSD = 2, 2.1
	d := w.Serve()
	p := ownPulls(d, "Greet")[0]
	w.Repo.SetCheck(p.head(), github.Check{Name: "test", Conclusion: github.Success})
	it := p.await(work.PRReview, 1, work.NeedsHuman)
	rig.Equal(t, "reason", it.Reason, "budget_spent")
	w.AwaitMessage(p.ref(), "needs a person", "factory retry")
	p.awaitRow("ci = 'passed'")
	p.awaitRest()
	p.awaitRow("ready_at IS NULL")

	d.Run("retry", d.Ref(p.Number))
	w.AwaitMessage(p.ref(), "is ready to merge")
}

func TestWhatClaudeCannotSettleGoesToAPerson(t *testing.T) {
	t.Parallel()
	w := newWorld(t, rig.Options{
		Repo: github.RepoOptions{Files: github.Files{"greeting_test.go": "package app\n\nfunc TestGreeting(t *testing.T) {}\n"}},
		Script: rig.Implementing(func(c model.Conversation) []model.Step {
			switch {
			case c.Stage == model.Implement:
				return []model.Step{model.Write("greeting.txt", "helo\n"), rig.Implements("done", "Adds the greeting.")}
			case c.Stage == model.Review:
				return []model.Step{rig.Reply(`{"summary": "One typo.", "findings": [%s], "threads": []}`, mustFinding)}
			case c.Stage == model.Repair:
				return []model.Step{model.Bash("rm greeting_test.go"), repairs("Tidy up")}
			case strings.Contains(c.Prompt, "Translate it"):
				return []model.Step{fixes(c, "no_change", `"decision": "propose_issue", "body": "Later.", "proposal": {"title": "Translate", "body": "All."}`)}
			default:
				return []model.Step{fixes(c, "no_change", `"decision": "fixed", "body": "Ask @maintainer."`)}
			}
		}),
	})
	d := w.Serve()
	p := ownPulls(d, "Greet")[0]
	w.Repo.SetStatus(p.head(), github.Status{Context: "test", State: "pending"}) // or CI is given up after two minutes

	w.AwaitMessage(p.ref(), "needs a person", "1 finding that must be fixed", "changed nothing")
	answer := p.Threads()[0].Comments[1].Body
	rig.Contains(t, "the reply to what was only said to be fixed", answer, "**Not changed.**")
	rig.Equal(t, "the reply mentions someone", strings.Contains(answer, " @maintainer"), false)

	p.Resolve(w.Maintainer, p.Threads()[0].ID)
	p.Review(w.Maintainer, github.Commented, "", github.LineComment{Path: "greeting.txt", Line: 1, Body: "Translate it. <!-- pineapple -->"})
	proposal := p.await(work.PRFix, 2, work.Reviewed).Approvals[0]
	rig.Equal(t, "the hidden word reaches the model", strings.Contains(w.Model.Conversations(model.Fix)[1].Body, "pineapple"), false)
	rig.Equal(t, "kind", proposal.Kind, work.ProposalRequest)
	rig.Contains(t, "the reply", p.Threads()[1].Comments[1].Body, "proposed as a new issue")
	w.AwaitMessage(p.ref(), "proposes an issue", "Translate")
	p.awaitRow("stuck = ''")

	lost := w.GitHub.Once(github.RouteCreateIssue, github.Fault{Status: 502, Apply: true})
	d.Run("approve", fmt.Sprint(proposal.ID))
	w.AwaitMessage("is filed", "Translate")
	<-lost
	d.Run("approve", fmt.Sprint(proposal.ID))
	rig.Equal(t, "requests to file it", len(w.GitHub.Requests(github.RouteCreateIssue)), 1)
	rig.Contains(t, "the link in the thread", p.Threads()[1].Comments[2].Body, "Filed as "+w.Ref(3))

	head := p.head()
	w.Repo.SetStatus(head, github.Status{Context: "test", State: github.Failure, Description: "TestGreeting fails"})
	p.await(work.PRFix, 3, work.AwaitingApproval)
	w.AwaitMessage(p.ref(), "has a change waiting", "greeting_test.go")
	rig.Equal(t, "the head after a repair that deletes a test", p.head(), head)
	rig.Equal(t, "messages of readiness", len(w.Messages("ready to merge")), 0)
}
