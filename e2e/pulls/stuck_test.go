package pulls_test

import (
	"strings"
	"testing"

	"github.com/atelier-works/factory/e2e/rig"
	"github.com/atelier-works/factory/internal/sim/github"
	"github.com/atelier-works/factory/internal/sim/model"
	"github.com/atelier-works/factory/internal/work"
)

func TestARetryWithANoteUnblocksAFix(t *testing.T) {
	t.Parallel()
	const question, note = "Which language is the note in?", "Write it in French."
	w := newWorld(t, rig.Options{Script: func(c model.Conversation) []model.Step {
		if strings.Contains(c.Prompt, note) {
			return []model.Step{model.Write("note.txt", "Bonjour\n"), fixes(c, "done", `"decision": "fixed", "body": "Added."`)}
		}
		return []model.Step{
			model.Write("guess.txt", "Hello\n"), rig.Reply(`{"outcome": "blocked", "summary": %q, "commit_subject": "", "replies": []}`, question),
		}
	}})
	d := w.Serve()
	p := personsPull(d, "topic")
	head := p.head()
	p.askForFix()
	rig.Equal(t, "reason", p.await(work.PRFix, 1, work.Blocked).Reason, "agent_blocked")
	w.AwaitMessage(p.ref(), "needs a person", question, "factory retry")
	rig.Equal(t, "the head while it is blocked", p.head(), head)
	rig.Equal(t, "comments while it is blocked", len(p.Comments()), 1)

	d.Run("retry", d.Ref(p.Number), "--note", note)
	p.await(work.PRFix, 1, work.RereviewRequested)
	rig.Equal(t, "note.txt", w.PushedFile("note.txt"), "Bonjour\n")
	rig.Equal(t, "what the blocked run wrote", w.PushedFile("guess.txt"), "")
	rig.Contains(t, "the answer", p.Comments()[1].Body, "**Fixed** in "+p.head())
}

// No item has stopped when rounds run out, so the way on is the one that the notice names.
func TestRoundsThatRunOutAreNoDeadEnd(t *testing.T) {
	t.Parallel()
	const stuck = "pull_request_stuck"
	w := newWorld(t, rig.Options{})
	w.Config.Review.Auto, w.Config.Review.MaxFixRounds, w.Config.CI.MaxFixRounds = false, 1, 1
	critic := w.GitHub.AddBot("critic")
	w.Config.AllowedBots = []string{"critic"}
	d := w.ServeSkewed(rig.Behind)
	p := ownPulls(d, "Greet")[0]

	p.Review(critic, github.ChangesRequested, "Please explain it.")
	p.await(work.PRFix, 1, work.RereviewRequested)
	p.Review(critic, github.ChangesRequested, "Please explain more.")
	rig.Contains(t, "the notice", d.AwaitNotice(stuck).Message, "`review.max_fix_rounds` is 1", "label it `"+w.Config.FixLabel)
	p.Label(w.Maintainer, w.Config.FixLabel)
	p.await(work.PRFix, 2, work.RereviewRequested)
	p.awaitRest()
	rig.Equal(t, "notices after the labelled round", len(d.Notices(stuck)), 0)

	mergeRival := func(branch, text string) {
		w.Repo.Commit(w.Maintainer, branch, "Write notes", github.Files{greetNotes: text})
		w.Repo.OpenPull(w.Maintainer, github.PullOptions{Title: "A rival", Head: branch}).Merge(w.Maintainer)
	}
	mergeRival("rival", "One way.\n")
	p.await(work.PRFix, 3, work.RereviewRequested)
	p.awaitRest()
	mergeRival("second-rival", "Another way.\n")
	rig.Contains(t, "the notice", d.AwaitNotice(stuck).Message, "`ci.max_fix_rounds` is 1", "Merge the base into its branch")
	rig.Equal(t, "follow-ups", p.causes(), "feedback conflict")
	rig.Equal(t, "messages of readiness", len(w.Messages("ready to merge")), 0)

	resolved := w.Repo.Commit(w.Maintainer, p.State().Head, "Settle it", github.Files{greetNotes: "Another way.\n"})
	w.Repo.SetCheck(resolved, github.Check{Name: "test", Conclusion: github.Success})
	p.age("6 minutes")
	w.AwaitMessage(p.ref(), "is ready to merge")
	rig.Equal(t, "notices once it is ready", len(d.Notices(stuck)), 0)
}
