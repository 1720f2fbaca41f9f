package writes_test

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/atelier-works/factory/e2e/rig"
	"github.com/atelier-works/factory/internal/sim/github"
	"github.com/atelier-works/factory/internal/work"
)

// The first retry goes on at the step, and the second begins afresh.
func TestARefusedReviewIsANamedStop(t *testing.T) {
	t.Parallel()
	w := rig.New(t, rig.Options{})
	w.CarryPulls()
	pull := personsPull(w)
	unlock := w.GitHub.Intercept(on(github.RouteCreateReview, github.Fault{
		Status: http.StatusUnprocessableEntity, Body: `{"message": "Refused", "errors": ["lock prevents review"]}`,
	}))
	pull.Label(w.Maintainer, w.Config.ReviewLabel)
	d := w.Serve()
	it := awaitStop(d, work.PRReview, pull.Number)
	rig.Equal(t, "reason", it.Reason, "conversation_locked")

	unlock()
	rewritten := w.Repo.Commit(w.Maintainer, "rewritten", "Add a list", github.Files{"list.txt": "one\n"})
	w.GitHub.Once(github.RouteCreateReview, github.Fault{Before: func() { w.Repo.ForcePush(w.Maintainer, "topic", rewritten) }})
	d.Run("retry", fmt.Sprint(it.ID))
	rig.Equal(t, "reason", awaitStop(d, work.PRReview, pull.Number).Reason, "head_rewritten")

	d.Run("retry", fmt.Sprint(it.ID))
	d.AwaitCycle(work.PRReview, pull.Number, 1, work.Reviewed)
	rig.Equal(t, "reviews", len(pull.Reviews()), 2)
}

func on(route string, fault github.Fault) func(github.Request) *github.Fault {
	return func(r github.Request) *github.Fault {
		if r.Route == route {
			return &fault
		}
		return nil
	}
}

// The first refusal gets all its tries and a retry at the step. The second gets one try, and its retry begins afresh.
func TestARefusedPushIsANamedStop(t *testing.T) {
	t.Parallel()
	w := rig.New(t, rig.Options{})
	refuse := func(reason string, explanation ...string) (mend func()) {
		return w.GitHub.Intercept(on(github.RouteGitPush, github.PushRejection(firstBranch, reason, explanation...)))
	}
	mend := refuse("Unable to determine if workflow can be created or updated due to timeout; `workflows` scope may be required.")
	d, issue := w.Serve(), w.Label("Greet", "")
	d.Approve(issue.Number)
	rig.Equal(t, "reason", awaitStop(d, work.Issue, issue.Number).Reason, "workflow_permission")
	rig.Equal(t, "pushes", len(w.GitHub.Requests(github.RouteGitPush)), 3)

	mend()
	mend = refuse("push declined due to repository rule violations", "- Push cannot contain secrets")
	d.Run("retry", w.Ref(issue.Number))
	rig.Equal(t, "reason", awaitStop(d, work.Issue, issue.Number).Reason, "push_protection")
	rig.Equal(t, "pushes", len(w.GitHub.Requests(github.RouteGitPush)), 3+1)

	mend()
	d.Run("retry", w.Ref(issue.Number))
	rig.Equal(t, "editing runs", editingRuns(d.Await(issue.Number, work.PROpen)), 1)
	rig.Equal(t, "the branch", w.Repo.Pulls()[0].State().Head, firstBranch)
}

// firstBranch is that of the first item, on the first issue.
const firstBranch = "factory/issue-1-wi-1"

func TestABranchThatIsTakenDuringThePushGetsAnotherName(t *testing.T) {
	t.Parallel()
	w := rig.New(t, rig.Options{})
	w.GitHub.Once(github.RouteGitPush, github.Fault{Before: func() {
		w.Repo.Commit(w.Maintainer, firstBranch, "Get there first", github.Files{"mine.txt": "mine\n"})
	}})
	d, issue := w.Serve(), w.Label("Greet", "")
	d.Approve(issue.Number)
	rig.Equal(t, "reason", awaitStop(d, work.Issue, issue.Number).Reason, "branch_taken")
	d.Run("retry", w.Ref(issue.Number))
	d.Await(issue.Number, work.PROpen)
	rig.Equal(t, "the branch", w.Repo.Pulls()[0].State().Head, firstBranch+"-2")
}

func TestAPatternThatWouldRefuseThePushCostsNoEditingRun(t *testing.T) {
	t.Parallel()
	w := rig.New(t, rig.Options{})
	d := w.Serve()
	for remedy, kind := range map[string]string{"branch_prefix": "branch_name_pattern", "git.email": "commit_author_email_pattern"} {
		w.Repo.SetRules(github.Rule{Branches: "*", Patterns: []github.Pattern{{Type: kind, Operator: "contains", Pattern: "acme"}}})
		issue := w.Label("Greet", "")
		d.Approve(issue.Number)
		it := d.Await(issue.Number, work.NeedsHuman)
		rig.Equal(t, "reason and editing runs with a "+kind, fmt.Sprint(it.Reason, " ", editingRuns(it)), "push_refused 0")
		rig.Contains(t, "what is shown", d.Run("show", fmt.Sprint(it.ID)), "must contain `acme`", remedy)
	}
}
