package talking_test

import (
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/atelier-works/factory/e2e/rig"
	"github.com/atelier-works/factory/internal/sim/github"
	"github.com/atelier-works/factory/internal/sim/model"
	"github.com/atelier-works/factory/internal/testkit"
	"github.com/atelier-works/factory/internal/work"
)

// holdFetches keeps every stage from getting further than its fetch, until release is called.
func holdFetches(w *rig.World) (release func()) {
	released := make(chan struct{})
	release = sync.OnceFunc(func() { close(released) })
	w.T.Cleanup(release)
	w.GitHub.Intercept(func(r github.Request) *github.Fault {
		if r.Route == github.RouteGitRefs {
			return &github.Fault{Before: func() { <-released }}
		}
		return nil
	})
	return release
}

func TestCommandsOnAPullRequest(t *testing.T) {
	t.Parallel()
	w := rig.New(t, rig.Options{})
	d := w.Serve()
	pull := personsPull(w, w.Maintainer, "topic")
	here := talk{pull.Issue, w}

	// The second waits for the first, as a label would.
	release := holdFetches(w)
	here.command("/factory review")
	pull.Review(w.Maintainer, github.Commented, "/factory review")
	here.awaitReaction(pull.Reviews()[0].ID)
	rig.Equal(t, "reviews at once", len(d.Items(work.PRReview, pull.Number)), 1)
	release()
	d.AwaitCycle(work.PRReview, pull.Number, 2, work.Reviewed)

	here.command("/factory fix")
	rig.Equal(t, "agent runs for commands alone", len(d.AwaitCycle(work.PRFix, pull.Number, 1, work.Reviewed).Runs), 0)

	onLine := func(body string) github.Thread {
		pull.Review(w.Maintainer, github.Commented, "", github.LineComment{Path: "topic.txt", Line: 1, Body: body})
		return pull.Threads()[len(pull.Threads())-1]
	}
	here.awaitReaction(onLine("@factory-bot spell this out").Comments[0].ID)
	d.AwaitCycle(work.PRFix, pull.Number, 2, work.RereviewRequested)
	rig.Contains(t, "the reply", pull.Threads()[0].Comments[1].Body, "**Fixed**")

	onLine("/factory merge")
	testkit.Eventually(t, "a refusal in the thread", func() bool { return len(pull.Threads()[1].Comments) == 2 })
	rig.Contains(t, "the refusal", pull.Threads()[1].Comments[1].Body, "was not obeyed", "takes `fix`")

	pull.Review(w.Maintainer, github.Commented, "Fine.")
	edited := pull.Reviews()[len(pull.Reviews())-1].ID
	w.GitHub.Advance(2 * time.Second)
	pull.EditReview(w.Maintainer, edited, "/factory fix")
	rig.Contains(t, "the refusal", here.awaitRefusal(edited), "was edited")

	// The account has opened this one by hand, so it is a person's.
	personal := talk{personsPull(w, w.Account, "mine").Issue, w}
	mention := personal.Comment(w.Maintainer, "@factory-bot could you rename it?")
	pull.Close(w.Maintainer)
	here.refused("/factory fix", "no longer open")
	awaitSilence(w)
	rig.Equal(t, "reactions to a mention of a person", len(personal.Reactions(mention)), 0)
	rig.Equal(t, "items", w.Count("work_items"), 4)
}

func TestAPersonTakesOverAndGivesBack(t *testing.T) {
	t.Parallel()
	w := rig.New(t, rig.Options{})
	w.CarryPulls()
	w.Config.Review.Auto = false
	d := w.Serve()
	issue := w.Label("Greet", "Please.")
	d.AwaitDraft(issue.Number, 1)
	rig.Contains(t, "pausing too early", d.Try("pause", "1").Stderr, "has no pull request")
	d.Approve(issue.Number)
	id := d.Await(issue.Number, work.PROpen).ID
	pull := w.Repo.Pulls()[0]
	here, head := talk{pull.Issue, w}, pull.State().HeadSHA

	release := holdFetches(w)
	pull.Review(w.Maintainer, github.ChangesRequested, "Please explain it.")
	d.AwaitCycle(work.PRFix, pull.Number, 1, work.Fixing)
	here.command("/factory pause")
	release()
	rig.Equal(t, "the fix", d.Items(work.PRFix, pull.Number)[0].Status, work.Cancelled)
	standing := d.Item(id).Standing
	rig.Equal(t, "the standing", fmt.Sprint(standing.State, " ", standing.Headline), "waiting paused")
	rig.Contains(t, "the standing", standing.Why+standing.Next, "maintainer has taken it over", "/factory resume")

	w.Repo.SetCheck(head, github.Check{Name: "test", Conclusion: github.Failure, Log: "boom"})
	here.refused("/factory fix", "has taken this pull request over")
	pull.Label(w.Maintainer, w.Config.ReviewLabel)
	w.AwaitCount("flow_runs WHERE state = 'open' AND wait_reason LIKE '%give the pull request back'", 1)
	w.AwaitCount("pull_requests WHERE ci = 'failed' AND NOT ci_rerun AND confirmed AND readiness->'blockers'->0->>'code' = 'paused'", 1)
	rig.Equal(t, "items during the pause", w.Count("work_items"), 3)
	rig.Equal(t, "the head", pull.State().HeadSHA, head)

	// The interrupted fix does not count as tried.
	w.Repo.SetCheck(head, github.Check{Name: "test", Conclusion: github.Success})
	here.command("/factory resume")
	d.AwaitCycle(work.PRReview, pull.Number, 1, work.Reviewed)
	d.AwaitCycle(work.PRFix, pull.Number, 2, work.RereviewRequested)

	d.Run("pause", w.Ref(pull.Number))
	rig.Contains(t, "the standing", d.Item(id).Standing.Why, "has taken it over")
	d.Run("resume", w.Ref(issue.Number))
	rig.Lacks(t, "the standing", d.Item(id).Standing.Why, "has taken it over")
}

func TestAFixThatIsAskedForRepairsRedCI(t *testing.T) {
	t.Parallel()
	const complaint = "topic.txt lacks a third line"
	w := rig.New(t, rig.Options{Script: func(c model.Conversation) []model.Step {
		const mended = `"outcome": "done", "summary": "Mended.", "commit_subject": "Add a line"`
		if !strings.Contains(c.FirstPrompt, complaint) {
			t.Errorf("the %s is not shown the log", c.Stage)
		}
		if c.Stage == model.Repair {
			return []model.Step{model.Bash("echo repaired >> topic.txt"), rig.Reply("{%s}", mended)}
		}
		replies := rig.ForEachComment(c, `"decision": "fixed", "body": "Done."`)
		return []model.Step{model.Bash("echo fixed >> topic.txt"), rig.Reply(`{%s, "replies": %s}`, mended, replies)}
	}})
	w.Config.Schedules.PollPRs = w.Config.Schedules.PollIssues
	d := w.Serve()
	pull := personsPull(w, w.Maintainer, "topic")
	red := github.Check{Name: "test", Conclusion: github.Failure, Log: complaint}

	w.Repo.SetCheck(pull.State().HeadSHA, red)
	pull.Label(w.Maintainer, w.Config.FixLabel)
	d.AwaitCycle(work.PRFix, pull.Number, 1, work.RereviewRequested)

	w.Repo.SetCheck(pull.State().HeadSHA, red)
	talk{pull.Issue, w}.command("/factory fix and mind the spelling")
	d.AwaitCycle(work.PRFix, pull.Number, 2, work.RereviewRequested)
	rig.Equal(t, "the file", w.PushedFile("topic.txt"), "one\ntwo\nrepaired\nfixed\n")
}
