package github

import (
	"errors"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	gh "github.com/google/go-github/v88/github"

	sim "github.com/atelier-works/factory/internal/sim/github"
	"github.com/atelier-works/factory/internal/sim/github/githubtest"
)

// A route that the simulator gains fails this test until a call of it is added.
func TestAllThatGitHubMaySendIsDecoded(t *testing.T) {
	t.Parallel()
	w := worldOn(t, githubtest.NewFilled(t))
	ctx, c := t.Context(), w.client
	issue, pull := w.repo.OpenIssue(w.maintainer, "Title", "", "factory"), w.openPull()
	comment, head := issue.Comment(w.account, "Hello"), pull.State().HeadSHA
	pull.Review(w.maintainer, sim.Commented, "Hm", sim.LineComment{Path: "list.txt", Line: 1, Body: "Why?"})
	first := pull.Threads()[0].Comments[0].ID
	w.repo.Commit(w.maintainer, "other", "Add", sim.Files{"other.txt": "other\n"})
	w.repo.SetCheck(head, sim.Check{Name: "test", Conclusion: sim.Failure, Log: "boom", Annotation: "Exit code 1."})
	w.repo.SetStatus(head, sim.Status{Context: "deploy", State: sim.Success})
	w.Org("acme").AddTeam("core", w.repo)
	org, person := Owner{Login: "acme", Organization: true}, Owner{Login: "machine"}
	checks := must(c.Checks(ctx, head))(t)
	job := checks[slices.IndexFunc(checks, func(check Check) bool { return check.JobID != 0 })]

	errs := []error{
		errorOf(c.Self(ctx)), errorOf(c.Info(ctx)), errorOf(c.Permission(ctx, "maintainer")), errorOf(c.BranchRules(ctx, "topic")),
		errorOf(c.TeamHasAccess(ctx, "acme/core")), errorOf(w.hub.Owner(ctx, "acme")),
		errorOf(w.hub.Repositories(ctx, org)), errorOf(w.hub.Repositories(ctx, person)),
		errorOf(w.hub.Recent(ctx, org, Cursor{})), errorOf(w.hub.Recent(ctx, person, Cursor{})),
		c.CreateLabel(ctx, Label{Name: "new"}), errorOf(c.Labels(ctx)),

		errorOf(c.Issue(ctx, issue.Number)), errorOf(c.issuesBy(ctx, "maintainer", time.Time{})),
		errorOf(c.CreateIssue(ctx, NewIssue{Title: "Another"})), errorOf(c.Assign(ctx, issue.Number, "machine")),
		c.RemoveLabel(ctx, issue.Number, "factory"), errorOf(c.LabelEvents(ctx, issue.Number)),
		errorOf(c.CreateComment(ctx, issue.Number, "Again")), errorOf(c.Comments(ctx, issue.Number, time.Time{})),
		errorOf(c.Writers(ctx)), c.EditComment(ctx, comment, "Hello again"),
		c.DeleteComment(ctx, comment), c.CloseIssue(ctx, issue.Number),

		errorOf(c.CreatePull(ctx, NewPull{Title: "Other", Head: "other", Base: "main"})),
		errorOf(c.Pull(ctx, pull.Number)), errorOfThree(c.PullByHead(ctx, "topic")),
		errorOf(c.CreateReview(ctx, pull.Number, NewReview{CommitSHA: head, Body: "Fine"})), errorOf(c.Reviews(ctx, pull.Number)),
		c.Describe(ctx, pull.Number, "A title", "Better"), errorOf(c.signedIn(ctx, pull.Number, "absent")),
		errorOf(c.Reply(ctx, pull.Number, first, "So")), c.DeleteReviewComment(ctx, first),
		c.RequestReviewers(ctx, pull.Number, []string{"acme/core"}),
		errorOfThree(c.rest().Checks.ListCheckRunAnnotations(ctx, c.owner, c.name, job.JobID, nil)),
		errorOf(c.JobLog(ctx, job.JobID, 100)), c.RerunFailedJobs(ctx, job.RunID),
	}
	part := w.repo.OpenIssue(w.maintainer, "A part", "", "factory")
	issue.BlockBy(part)
	errs = append(errs, errorOf(c.BlockedBy(ctx, issue.Number)),
		c.AddSubIssue(ctx, issue.Number, part.Number), errorOf(c.HasSubIssue(ctx, issue.Number, part.Number)))
	pull.Reply(w.maintainer, pull.Threads()[0].ID, "Well")
	pull.Comment(w.maintainer, "Hello")
	for _, remark := range must(c.Remarks(ctx, pull.Number, true, time.Time{}))(t) {
		errs = append(errs, errorOf(c.Edited(ctx, remark)), c.Acknowledge(ctx, remark))
	}
	w.repo.Grant(w.account, sim.Admin)
	w.repo.AddHook("https://factory.example/webhooks/github", "issues")
	errs = append(errs, errorOf(c.Hooks(ctx)))
	w.repo.Commit(w.maintainer, "main", "Move on", sim.Files{"later.txt": "later\n"})
	wantType[*gh.AcceptedError](t, errorOfThree(c.rest().PullRequests.UpdateBranch(ctx, c.owner, c.name, pull.Number, &gh.PullRequestBranchUpdateOptions{})))
	w.connectAsApp(t, nil).Install("machine")
	errs = append(errs, errorOf(w.hub.Self(ctx)), errorOf(w.hub.Repositories(ctx, org)), errorOf(w.hub.Repositories(ctx, person)))
	noError(t, errors.Join(errs...))

	for _, route := range sim.Routes() {
		if !slices.ContainsFunc(w.Requests(route), func(r sim.Request) bool { return r.Status < http.StatusBadRequest }) {
			t.Errorf("no reply of %s was decoded", route)
		}
	}
}

func errorOfThree[A, B any](_ A, _ B, err error) error { return err }

func TestAFieldOfAnotherTypeIsNoOutage(t *testing.T) {
	w := newWorld(t)
	issue := w.repo.OpenIssue(w.maintainer, "Title", "")
	for _, body := range []string{`{"number": 1, "labels": {"odd": true}}`, `{"number": 1, "created_at": "yesterday"}`} {
		w.Once(sim.RouteGetIssue, sim.Fault{Status: http.StatusOK, Body: body})
		err := errorOf(w.client.Issue(t.Context(), issue.Number))
		wantIs(t, err, ErrUndecodable)
		equal(t, "an outage", Unavailable(err), false)
	}
	w.Once(sim.RouteGraphQL, sim.Fault{Status: http.StatusOK, Body: `{"data": {"repository": {"databaseId": "text"}}}`})
	wantIs(t, errorOf(w.client.Edits(t.Context(), issue.Number)), ErrUndecodable)

	w.Once(sim.RouteCreateComment, sim.Fault{Status: http.StatusCreated, Body: `{"id": "text"}`, Apply: true})
	equal(t, "may have happened", MayHaveHappened(errorOf(w.client.CreateComment(t.Context(), issue.Number, "Hello"))), true)
}

func TestAnOddRepositoryDoesNotFailItsOwnersListing(t *testing.T) {
	w := newWorld(t)
	w.Once("GET /orgs/{org}/repos", sim.Fault{Status: http.StatusOK, Body: `[
		{"id": 1, "full_name": "acme/odd", "owner": {"id": 7}, "custom_properties": {"os": ["linux"]}, "topics": {"odd": 1}},
		{"id": 2, "full_name": "acme/plain", "owner": {"id": 7}}]`})
	repos := must(w.hub.Repositories(t.Context(), Owner{ID: 7, Login: "acme", Organization: true}))(t)
	equal(t, "names", convert(repos, func(r Repository) string { return r.FullName }), []string{"acme/odd", "acme/plain"})
}

func TestAFieldThatTheServerLacksIsNamed(t *testing.T) {
	w := newWorld(t)
	pull := w.openPull()
	w.Once(sim.RouteGraphQL, sim.UndefinedField("PullRequestReviewComment", "fullDatabaseId"))
	err := errorOf(w.client.Threads(t.Context(), pull.Number))
	wantIs(t, err, ErrUnsupported)
	equal(t, "names the field", strings.Contains(err.Error(), "fullDatabaseId"), true)
	equal(t, "an outage", Unavailable(err), false)
}

func TestARetiredVersionIsNoDeletion(t *testing.T) {
	w := newWorld(t)
	ctx := t.Context()
	issue := w.repo.OpenIssue(w.maintainer, "Title", "")
	stop := w.Intercept(func(sim.Request) *sim.Fault { return &sim.Fault{Status: http.StatusGone} })
	for _, err := range []error{
		errorOf(w.client.Issue(ctx, issue.Number)), errorOf(w.client.CreateIssue(ctx, NewIssue{Title: "Title"})),
		errorOf(w.client.Info(ctx)), errorOf(w.hub.Self(ctx)),
	} {
		wantIs(t, err, ErrRetired)
		equal(t, "denied", Denied(err), false)
	}
	stop()

	issue.Delete()
	w.Once("GET /repos/{owner}/{repo}", sim.Fault{Status: http.StatusBadGateway})
	wantType[*UnavailableError](t, errorOf(w.client.Issue(ctx, issue.Number)))
	wantIs(t, errorOf(w.client.Issue(ctx, issue.Number)), ErrGone)
}
