package crash_test

import (
	"strings"
	"testing"

	"github.com/atelier-works/factory/e2e/rig"
	"github.com/atelier-works/factory/internal/sim/github"
	"github.com/atelier-works/factory/internal/sim/model"
)

// What greeting.txt holds after each push of the journey.
const (
	misspelt   = "helo\n"
	lowerCase  = "hello\n"
	capital    = "Hello\n"
	withFrench = "Hello\nBonjour\n"

	complaint = "greeting.txt must start with a capital"
)

// pullJourney goes on from the pull request: a review's finding is fixed, a red
// check is rerun and repaired, a conflict is resolved, and a person is asked to review.
func pullJourney() scenario {
	return scenario{
		name: "pull request", sample: 2, shared: 5,
		begin: func(t *testing.T) (w *rig.World, advance func(*rig.Daemon) bool) {
			t.Helper()
			w = rig.New(t, rig.Options{Script: rig.Implementing(func(c model.Conversation) []model.Step { return carry(w, c) })})
			w.CarryPulls()
			w.Config.Review.Reviewers = []string{"maintainer"}
			w.Label("Greet the reader", "We should say hello.")
			return w, func(d *rig.Daemon) bool {
				approveDrafts(d)
				playCIAndColleagues(w)
				return w.Count("pull_requests WHERE ready_at IS NOT NULL") > 0 && atRest(w)
			}
		},
		want: footprint{
			Items:         "issue:pr_open" + strings.Repeat(" pr_review:reviewed pr_fix:rereview_requested", 3) + " pr_review:reviewed",
			FinishedRuns:  "requirements implement review fix review repair review repair review",
			IssueComments: 1, Branches: 1, Pulls: 1, Commits: 4,
			Reviews: 4, Threads: 1, ResolvedThreads: 1, ThreadComments: 2, RequestedReviewers: 1,
		},
	}
}

// carry is the model. It keeps no state, so a run that is repeated does the same.
func carry(w *rig.World, c model.Conversation) []model.Step {
	write := func(text string) model.Step { return model.Bash("printf '" + text + "' > greeting.txt") }
	const mended = `"outcome": "done", "summary": "Mended.", "commit_subject": "Mend the greeting"`
	switch {
	case c.Stage == model.Implement:
		return []model.Step{write(misspelt), rig.Implements("done", "Adds the greeting.")}
	case c.Stage == model.Review && w.PushedFile("greeting.txt") == misspelt:
		return []model.Step{rig.Reply(`{"summary": "One typo.", "threads": [],
			"findings": [{"path": "greeting.txt", "line": 1, "severity": "must", "message": "The word is misspelt."}]}`)}
	case c.Stage == model.Review:
		return []model.Step{rig.Reply(`{"summary": "Fine.", "findings": [], "threads": %s}`, rig.ForEachComment(c, `"resolved": true, "reply": ""`))}
	case c.Stage == model.Fix:
		return []model.Step{write(lowerCase), rig.Reply(`{%s, "replies": %s}`, mended, rig.ForEachComment(c, `"decision": "fixed", "body": "Done."`))}
	case strings.Contains(c.FirstPrompt, complaint):
		return []model.Step{write(capital), rig.Reply("{%s}", mended)}
	}
	return []model.Step{write(withFrench), rig.Reply("{%s}", mended)}
}

// playCIAndColleagues keeps each head's check pending until that head has been reviewed.
func playCIAndColleagues(w *rig.World) {
	if len(w.Repo.Pulls()) == 0 {
		return
	}
	head, check := w.Repo.Pulls()[0].State().HeadSHA, github.Check{Name: "test"}
	greeting, _ := w.Repo.File(head, "greeting.txt")
	_, conflicts := w.Repo.File("main", "greeting.txt")
	switch reviews := w.Count("work_items WHERE kind = 'pr_review' AND NOT active"); {
	case greeting == lowerCase && reviews >= 2:
		check.Conclusion, check.Log = github.Failure, complaint
	case greeting == capital && reviews >= 3 && !conflicts:
		w.Repo.Commit(w.Maintainer, "main", "Greet in French", github.Files{"greeting.txt": "Bonjour\n"})
		// A push to the base changes no issue, so nothing would make factory look before its next routine visit.
		rig.SQL[int](w, "UPDATE pull_requests SET due_at = now(), nudges = nudges + 1")
	case greeting == withFrench && reviews >= 4:
		check.Conclusion = github.Success
	}
	if shown := w.Repo.Checks(head); len(shown) == 0 || shown[0].Conclusion != check.Conclusion {
		w.Repo.SetCheck(head, check)
	}
}
