package workflows_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/atelier-works/factory/e2e/rig"
	"github.com/atelier-works/factory/internal/sim/github"
	"github.com/atelier-works/factory/internal/sim/model"
	"github.com/atelier-works/factory/internal/testkit"
	"github.com/atelier-works/factory/internal/work"
)

func concludes(outcome work.DraftOutcome, text string, parts ...work.Part) []model.Step {
	return []model.Step{model.Output(work.Draft{
		Outcome: outcome, Summary: "In short.", Markdown: text, Parts: parts,
		AcceptanceCriteria: []string{}, Diagrams: []work.Diagram{}, OpenQuestions: []string{},
	})}
}

// splitting splits the whole in two, of which the first listed comes second.
func splitting(c model.Conversation) []model.Step {
	if c.Stage != model.Requirements || strings.Contains(c.FirstPrompt, "Part of #") {
		return usually(c)
	}
	return concludes(work.DraftSplit, "Too much for one change.",
		work.Part{Title: "Wave", Body: "Wave to @everyone.", After: []int{2}}, work.Part{Title: "Greet", Body: "Say hello."})
}

func TestAnAnswerAndAQuestionArePostedAndEndTheirItems(t *testing.T) {
	t.Parallel()
	w := rig.New(t, rig.Options{Script: func(c model.Conversation) []model.Step {
		if strings.Contains(c.FirstPrompt, "It is broken") {
			return concludes(work.DraftNeedsInfo, "Which version do you run?")
		}
		return concludes(work.DraftAnswer, "Pass `--loud`.")
	}})
	d := w.Serve()
	for code, test := range map[string]struct {
		issue         *github.Issue
		effect, reply string
	}{
		"answered":   {w.Label("How do I shout?", ""), "This is an answer.", "Pass `--loud`."},
		"needs_info": {w.Label("It is broken", ""), "This asks for more information.", "Which version"},
	} {
		d.AwaitDraft(test.issue.Number, 1)
		rig.Contains(t, "what the approver sees", d.Run("show", w.Ref(test.issue.Number)), test.effect, test.reply)
		rig.Equal(t, "posts before the approval", len(test.issue.Comments()), 0)
		d.Approve(test.issue.Number)

		done := d.Await(test.issue.Number, work.Approved)
		rig.Equal(t, "the standing", string(done.Standing.State)+" "+done.Standing.Cause, "done "+code)
		rig.Equal(t, "the steps", states(done), "requirements:done implement:skipped publish:skipped")
		rig.Equal(t, "posts", len(test.issue.Comments()), 1)
		rig.Contains(t, "the post", test.issue.Comments()[0].Body, test.reply)
		rig.Lacks(t, "the post", test.issue.Comments()[0].Body, "Approving", "requirements")
	}
}

func TestASplitIsFiledOnceThoughKilledAtEveryWrite(t *testing.T) {
	t.Parallel()
	w := rig.New(t, rig.Options{Script: splitting})
	d := w.Serve()
	whole := w.Label("Greet and wave", "")
	request := d.AwaitDraft(whole.Number, 1).Approvals[0]
	rig.Equal(t, "the parts in the API", fmt.Sprint(request.Draft.Outcome, " ", len(request.Draft.Parts)), "split 2")
	rig.Contains(t, "what the approver sees", d.Run("show", w.Ref(whole.Number)), "files 2 new issues", "Part 1: Wave", "after part 2")

	held, kills := killAroundWrites(w.GitHub), 0
	d.Try("approve", w.Ref(whole.Number), "--note", "Be polite.")
	for over := false; !over; {
		testkit.Eventually(t, "the next write", func() bool {
			select {
			case killed := <-held:
				d.KillAndBury()
				close(killed)
				kills++
				d.Start()
				return true
			default:
				w.SkipSettling()
				over = !d.Items(work.Issue, whole.Number)[0].Status.Active()
				return over
			}
		})
	}
	rig.Equal(t, "kills, two for each write", kills, 10)
	rig.Equal(t, "the standing", d.Await(whole.Number, work.Approved).Standing.Headline, "split")
	rig.Equal(t, "issues, sub-issues and posts", fmt.Sprint(len(w.Repo.Issues()), whole.SubIssues(), len(whole.Comments())), "3 [2 3] 1")
	rig.Contains(t, "the post", whole.Comments()[0].Body, "- #2\n- #3, after #2")
	greet, wave := w.Repo.Issues()[1], w.Repo.Issues()[2]
	rig.Contains(t, "the later part", wave.State().Body, "Part of #1.", "Blocked by #2", "Be polite.")
	rig.Lacks(t, "the later part", wave.State().Body, " @everyone")
	awaitCause(d, wave, "dependency_open")
	rig.Equal(t, "items of the first part", len(d.Items(work.Issue, greet.Number)), 1)
}

func TestASplitIsMendedAndRunsInOrderOnAnOlderServer(t *testing.T) {
	t.Parallel()
	w := rig.New(t, rig.Options{Script: func(c model.Conversation) []model.Step {
		if strings.Contains(c.FirstPrompt, "Part of #") || strings.Contains(c.Prompt, "`after` goes in a circle") {
			return splitting(c)
		}
		return concludes(work.DraftSplit, "In a circle.", work.Part{Title: "Hen", After: []int{2}}, work.Part{Title: "Egg", After: []int{1}})
	}})
	w.GitHub.Intercept(func(r github.Request) *github.Fault {
		if r.Route == github.RouteBlockedBy || strings.HasSuffix(r.Route, "/sub_issues") {
			return &github.Fault{Status: http.StatusNotFound, Body: `{"message": "Not Found"}`}
		}
		return nil
	})
	w.Config.Approval.SelfApproval, w.Config.Approval.OnGitHub = false, true
	colleague := w.GitHub.AddUser("colleague")
	w.Repo.Grant(colleague, github.Write)
	d := w.Serve()

	// Its author did not label it, so only the tie to the whole bars them from the parts.
	whole := w.Repo.OpenIssue(colleague, "Greet and wave", "")
	whole.Label(w.Maintainer, "factory")
	approver := w.GitHub.AddUser("approver")
	w.Repo.Grant(approver, github.Write)
	rig.Equal(t, "the runs", rig.Outcomes(d.AwaitDraft(whole.Number, 1)), "no_output done")
	rig.Contains(t, "the draft on GitHub", whole.Comments()[0].Body, "This splits the issue.", "Part 2: Greet")
	whole.Comment(approver, "/factory approve")
	d.Await(whole.Number, work.Approved)
	rig.Equal(t, "issues and sub-issues", fmt.Sprint(len(w.Repo.Issues()), whole.SubIssues()), "3 []")
	conclusion := whole.Comments()[len(whole.Comments())-1].Body
	rig.Contains(t, "the post after the approval", conclusion, "[The split above](http", "- #3, after #2")
	rig.Lacks(t, "the post after the approval", conclusion, "Too much for one change.")

	greet, wave := w.Repo.Issues()[1], w.Repo.Issues()[2]
	d.AwaitDraft(greet.Number, 1)
	greet.Comment(colleague, "/factory approve")
	testkit.Eventually(t, "the refusal of the author's approval", func() bool {
		return strings.Contains(fmt.Sprint(greet.Comments()), "someone else has to decide")
	})
	greet.Comment(approver, "/factory approve")
	d.Await(greet.Number, work.PROpen)
	rig.Equal(t, "runs of the later part", len(awaitCause(d, wave, "dependency_open").Runs), 0)
	w.Repo.Pulls()[0].Merge(w.Maintainer)
	d.AwaitDraft(wave.Number, 1)
}
