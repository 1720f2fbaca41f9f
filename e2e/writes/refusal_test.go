package writes_test

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/atelier-works/factory/e2e/rig"
	"github.com/atelier-works/factory/internal/sim/github"
	"github.com/atelier-works/factory/internal/work"
)

func TestEachRefusalOfAReviewIsANamedStop(t *testing.T) {
	t.Parallel()
	refusal := func(status int, message string) func(*rig.World) github.Fault {
		return func(*rig.World) github.Fault {
			return github.Fault{Status: status, Body: fmt.Sprintf(`{"message": "Refused", "errors": [%q]}`, message)}
		}
	}
	for code, fault := range map[string]func(*rig.World) github.Fault{
		"conversation_locked": refusal(http.StatusUnprocessableEntity, "lock prevents review"),
		"review_pending":      refusal(http.StatusUnprocessableEntity, "User can only have one pending review per pull request"),
		"request_refused":     refusal(http.StatusUnprocessableEntity, "Something that nobody has seen"),
		"permission_missing":  refusal(http.StatusForbidden, ""),
		"head_rewritten": func(w *rig.World) github.Fault {
			rewritten := w.Repo.Commit(w.Maintainer, "rewritten", "Add a list", github.Files{"list.txt": "one\n"})
			return github.Fault{Before: func() { w.Repo.ForcePush(w.Maintainer, "topic", rewritten) }}
		},
	} {
		t.Run(code, func(t *testing.T) {
			t.Parallel()
			w := rig.New(t, rig.Options{})
			w.CarryPulls()
			pull := personsPull(w)
			mend := w.GitHub.Intercept(on(github.RouteCreateReview, fault(w)))
			pull.Label(w.Maintainer, w.Config.ReviewLabel)
			d := w.Serve()
			it := awaitStop(d, work.PRReview, pull.Number)
			rig.Equal(t, "reason", it.Reason, code)

			mend()
			d.Run("retry", fmt.Sprint(it.ID))
			d.AwaitCycle(work.PRReview, pull.Number, 1, work.Reviewed)
			rig.Equal(t, "reviews", len(pull.Reviews()), 2)
		})
	}
}

func on(route string, fault github.Fault) func(github.Request) *github.Fault {
	return func(r github.Request) *github.Fault {
		if r.Route == route {
			return &fault
		}
		return nil
	}
}

func TestEachRefusalOfAPushIsANamedStop(t *testing.T) {
	t.Parallel()
	for code, said := range map[string][]string{
		"push_protection":     {"push declined due to repository rule violations", "- Push cannot contain secrets"},
		"email_private":       {"push declined due to email privacy restrictions"},
		"push_refused":        {"pre-receive hook declined", "error: GH001: Large files detected."},
		"workflow_permission": {"Unable to determine if workflow can be created or updated due to timeout; `workflows` scope may be required."},
	} {
		t.Run(code, func(t *testing.T) {
			t.Parallel()
			w := rig.New(t, rig.Options{})
			mend := w.GitHub.Intercept(on(github.RouteGitPush, github.PushRejection(firstBranch, said[0], said[1:]...)))
			d, issue := w.Serve(), w.Label("Greet", "")
			d.Approve(issue.Number)
			rig.Equal(t, "reason", awaitStop(d, work.Issue, issue.Number).Reason, code)
			rig.Equal(t, "pushes", len(w.GitHub.Requests(github.RouteGitPush)), map[bool]int{false: 1, true: 3}[code == "workflow_permission"])

			mend()
			d.Run("retry", w.Ref(issue.Number))
			rig.Equal(t, "editing runs", editingRuns(d.Await(issue.Number, work.PROpen)), 1)
			rig.Equal(t, "the branch", w.Repo.Pulls()[0].State().Head, firstBranch)
		})
	}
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
	for remedy, kind := range map[string]string{"branch_prefix": "branch_name_pattern", "git.email": "commit_author_email_pattern"} {
		t.Run(kind, func(t *testing.T) {
			t.Parallel()
			w := rig.New(t, rig.Options{})
			w.Repo.SetRules(github.Rule{Branches: "*", Patterns: []github.Pattern{{Type: kind, Operator: "contains", Pattern: "acme"}}})
			d, issue := w.Serve(), w.Label("Greet", "")
			d.Approve(issue.Number)
			it := d.Await(issue.Number, work.NeedsHuman)
			rig.Equal(t, "reason and editing runs", fmt.Sprint(it.Reason, " ", editingRuns(it)), "push_refused 0")
			rig.Contains(t, "what is shown", d.Run("show", fmt.Sprint(it.ID)), "must contain `acme`", remedy)
		})
	}
}
