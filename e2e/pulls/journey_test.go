package pulls_test

import (
	"fmt"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/atelier-works/factory/e2e/rig"
	"github.com/atelier-works/factory/internal/sim/github"
	"github.com/atelier-works/factory/internal/sim/model"
	"github.com/atelier-works/factory/internal/work"
)

// The whole job with the real Claude Code. The approval of the draft is the only decision by a person.
func TestFromLabelToReady(t *testing.T) {
	t.Parallel()
	const complaint = "greeting.txt must start with a capital"
	var fixed atomic.Bool
	w := newWorld(t, rig.Options{Script: rig.Implementing(func(c model.Conversation) []model.Step {
		switch {
		case c.Stage == model.Implement:
			return []model.Step{model.Write("greeting.txt", "helo\n"), rig.Implements("done", "Adds the greeting.")}
		case c.Stage == model.Review && !fixed.Load():
			return []model.Step{rig.Reply(`{"summary": "One typo.", "findings": [%s], "threads": []}`, mustFinding)}
		case c.Stage == model.Review:
			return []model.Step{rig.Reply(`{"summary": "Fine.", "findings": [], "threads": %s}`, rig.ForEachComment(c, `"resolved": true, "reply": ""`))}
		case c.Stage == model.Fix:
			fixed.Store(true)
			return []model.Step{model.Bash("echo hello > greeting.txt"), fixes(c, "done", `"decision": "fixed", "body": "It has both letters."`)}
		case strings.Contains(c.Prompt, complaint):
			return []model.Step{model.Bash("echo Hello > greeting.txt"), repairs("Capitalise the greeting")}
		case strings.Contains(c.Prompt, "was not in conflict"):
			return []model.Step{model.Bash("rm stray.txt"), repairs("Merge main")}
		default:
			return []model.Step{model.Bash("sed -i '/^[<=>]\\{7\\}/d' greeting.txt; touch stray.txt"), repairs("Merge main")}
		}
	})})
	w.Config.Review.Reviewers = []string{"maintainer", "factory-bot"}
	d := w.Serve()
	p := ownPulls(d, "Greet the reader")[0]

	p.await(work.PRFix, 1, work.RereviewRequested)
	fixCommit := p.head()
	p.await(work.PRReview, 2, work.Reviewed)
	thread := p.Threads()[0]
	rig.Equal(t, "the finding is resolved", thread.Resolved, true)
	rig.Contains(t, "the reply", thread.Comments[1].Body, "**Fixed** in "+fixCommit, "It has both letters.")
	rig.Contains(t, "the fix's prompt", w.Model.Conversations(model.Fix)[0].Prompt, "The word is misspelt.", "`must`", "+helo", rig.Criterion)

	p.failTwice(github.Check{Name: "test", Conclusion: github.Failure, Log: "2026-01-02T03:04:05.0000000Z \x1b[31m" + complaint +
		"\x1b[0m with " + w.Account.Token + "\n##[error]Process completed with exit code 1.\nCleaning up orphan processes\n"})
	p.await(work.PRFix, 2, work.RereviewRequested)
	p.await(work.PRReview, 3, work.Reviewed)
	for _, unwanted := range []string{w.Account.Token, "Cleaning up", "03:04:05", "[31m"} {
		rig.Equal(t, "the repair's prompt holds "+unwanted, strings.Contains(w.Model.Conversations(model.Repair)[0].Prompt, unwanted), false)
	}

	w.Repo.Commit(w.Maintainer, "french", "Greet in French", github.Files{"greeting.txt": "Bonjour\n", "CODEOWNERS": "* @maintainer\n"})
	w.Repo.OpenPull(w.Maintainer, github.PullOptions{Title: "Greet in French", Head: "french"}).Merge(w.Maintainer)
	p.await(work.PRFix, 3, work.RereviewRequested)
	rig.Equal(t, "messages of readiness before CI is green", len(w.Messages("ready to merge")), 0)
	w.Repo.SetCheck(p.head(), github.Check{Name: "test", Conclusion: github.Success})

	rig.Contains(t, "the message", w.AwaitMessage(p.ref(), "is ready to merge"), "CI is green", "Asked for a review: maintainer.")
	greeting, _ := w.Repo.File(p.head(), "greeting.txt")
	rig.Equal(t, "greeting.txt", greeting, "Hello\nBonjour\n")
	_, stray := w.Repo.File(p.head(), "stray.txt")
	rig.Equal(t, "a file outside the conflict is pushed", stray, false)
	rig.Equal(t, "commits", len(w.Repo.Log("main.."+p.head())), 4)
	rig.Equal(t, "commits of main that the branch lacks", len(w.Repo.Log(p.head()+"..main")), 0)
	rig.Equal(t, "requested reviewers", fmt.Sprint(p.State().RequestedReviewers), "[maintainer]")
	rig.Equal(t, "follow-ups", p.causes(), "own_push feedback own_push ci own_push conflict own_push")
	rig.Equal(t, "decisions", w.Count("approval_requests"), 1)
	rig.Equal(t, "budgets", len(rig.SQL[int](w, "SELECT DISTINCT budget_id FROM agent_runs")), 1)

	w.Repo.SetCheck(p.Merge(w.Maintainer), github.Check{Name: "deploy", Conclusion: github.Failure})
	w.AwaitMessage(p.ref(), "fails CI after its merge", "deploy")
	p.awaitRow("state = 'merged' AND merged_at IS NOT NULL AND ready_at IS NOT NULL")
	rig.Equal(t, "messages about the pull request", len(w.Messages(p.ref())), 2)
}
