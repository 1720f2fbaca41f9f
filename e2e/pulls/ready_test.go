package pulls_test

import (
	"strings"
	"testing"

	"github.com/atelier-works/factory/e2e/rig"
	"github.com/atelier-works/factory/internal/sim/github"
	"github.com/atelier-works/factory/internal/sim/model"
	"github.com/atelier-works/factory/internal/work"
)

// unreviewed is a world in which only people review, with rules for its main branch.
func unreviewed(t *testing.T, opts rig.Options, rules ...github.Rule) *rig.World {
	t.Helper()
	w := newWorld(t, opts)
	w.Config.Review.Auto = false
	for i := range rules {
		rules[i].Branches = "main"
	}
	w.Repo.SetRules(rules...)
	return w
}

func (p pull) wantReadyMessages(want int) {
	p.d.T.Helper()
	rig.Equal(p.d.T, "messages that it is ready to merge", len(p.d.Messages(p.ref(), "ready to merge")), want)
}

func TestEachRuleOfTheBaseIsNamedUntilItIsMet(t *testing.T) {
	t.Parallel()
	w := unreviewed(t, rig.Options{},
		github.Rule{RequiredChecks: []string{"build"}, Approvals: 1, ResolveThreads: true}, github.Rule{RequiredChecks: []string{"scan"}, Classic: true})
	w.Config.Review.Reviewers = []string{"maintainer"}
	p := ownPulls(w.Serve(), "Greet")[0]
	p.check("lint", github.Success)
	p.awaitReadings()
	p.awaitHeld(work.CIRunning)
	p.age("2 minutes")
	w.AwaitMessage(p.ref(), "needs a person", "A required check has not started: build, scan.")
	p.awaitHeld(work.CheckMissing)
	rig.Equal(t, "messages that it is ready", len(w.Messages(p.ref(), "is ready")), 0)

	p.SetDraft(true)
	p.check("build", github.Success)
	w.Repo.SetStatus(p.head(), github.Status{Context: "scan", State: github.Success})
	p.recheck()
	w.AwaitMessage(p.ref(), "is ready for review", "It is a draft.", "It lacks a required approval.", "Asked for a review: maintainer.")

	p.Review(w.Maintainer, github.Approved, "", github.LineComment{Path: greetNotes, Line: 1, Body: "Nice."})
	p.SetDraft(false)
	w.AwaitMessage(p.ref(), "is no longer ready", "every conversation resolved")
	p.wantReadyMessages(0)

	p.Resolve(w.Maintainer, p.Threads()[0].ID)
	w.AwaitMessage(p.ref(), "is ready to merge")
	rig.Equal(t, "reviewers who are asked again", len(p.State().RequestedReviewers), 0)
}

func TestACheckThatTheTokenCannotReadStillCounts(t *testing.T) {
	t.Parallel()
	w := unreviewed(t, rig.Options{})
	w.Env["GITHUB_TOKEN"] = w.Account.NewToken(github.TokenOptions{NoChecks: true})
	d := w.Serve()
	p := ownPulls(d, "Greet")[0]
	scan := func(conclusion string) {
		w.Repo.SetCheck(p.head(), github.Check{Name: "scan", Conclusion: conclusion, External: true})
	}
	scan("")
	p.check("test", github.Success)
	p.awaitRow("ci = 'passed'")
	p.awaitRest()
	p.awaitHeld(work.CIRunning)

	scan(github.Failure)
	w.AwaitMessage(p.ref(), "needs a person", "may not read all of its checks")
	p.wantReadyMessages(0)

	scan(github.Success)
	message := w.AwaitMessage(p.ref(), "is ready to merge", "may not read all of its checks", "GitHub's merge state")
	rig.Equal(t, "it says that CI is green", strings.Contains(message, "CI is green"), false)
}

// declining answers every remark with "Not changed", unless it asks for French.
func declining() rig.Options {
	return rig.Options{Script: rig.Implementing(func(c model.Conversation) []model.Step {
		switch {
		case c.Stage == model.Implement:
			return []model.Step{model.Write("greeting.txt", "Hello\n"), rig.Implements("done", "Adds the greeting.")}
		case strings.Contains(c.Prompt, "in French"):
			return []model.Step{model.Bash("echo Bonjour >> greeting.txt"), fixes(c, "done", `"decision": "fixed", "body": "Added."`)}
		}
		return []model.Step{fixes(c, "no_change", `"decision": "skipped", "body": "It is right as it is."`)}
	})}
}

func TestARequestForChangesStandsAndRoundsLimitOnlyLoops(t *testing.T) {
	t.Parallel()
	w := unreviewed(t, declining())
	critic := w.GitHub.AddBot("critic")
	w.Config.Review.MaxFixRounds, w.Config.AllowedBots = 1, []string{"critic"}
	p := ownPulls(w.Serve(), "Greet")[0]
	onLine := func(body string) github.LineComment {
		return github.LineComment{Path: "greeting.txt", Line: 1, Body: body}
	}

	p.Review(w.Maintainer, github.ChangesRequested, "Shorter, please.")
	p.check("test", github.Success)
	w.AwaitMessage(p.ref(), "needs a person", "A request for changes stands: maintainer.")
	p.awaitRow("readiness->>'mover' = 'reviewer'")
	rig.Equal(t, "answers", len(p.Comments()), 1)
	p.wantReadyMessages(0)

	p.Review(critic, github.Commented, "I read one file, and have no comments.")
	p.Review(w.Maintainer, github.Approved, "")
	w.AwaitMessage(p.ref(), "is ready to merge")
	p.awaitRest()
	rig.Equal(t, "follow-ups, with none for the bot's summary", p.causes(), "feedback")

	p.Review(w.Maintainer, github.Commented, "Looks good.")
	p.await(work.PRFix, 2, work.Reviewed)
	p.Review(critic, github.Commented, "", onLine("Well put."))
	p.await(work.PRFix, 3, work.Reviewed)
	p.Review(critic, github.Commented, "", onLine("Say it in French."))
	p.await(work.PRFix, 4, work.RereviewRequested)

	p.Review(critic, github.Commented, "", onLine("Once more in French."))
	w.AwaitMessage(p.ref(), "needs a person", "`review.max_fix_rounds` is 1")
	p.Review(w.Maintainer, github.ChangesRequested, "Yes, twice in French.")
	p.await(work.PRFix, 5, work.RereviewRequested)
	rig.Equal(t, "greeting.txt", w.PushedFile("greeting.txt"), "Hello\nBonjour\nBonjour\n")
}
