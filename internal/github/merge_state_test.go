package github

import (
	"fmt"
	"testing"

	"github.com/atelier-works/factory/internal/secret"
	sim "github.com/atelier-works/factory/internal/sim/github"
)

func TestRequirementsJoinRulesetsAndClassicProtection(t *testing.T) {
	w := newWorld(t)
	p, reviewer := w.openPull(), w.AddUser("reviewer")
	w.repo.Grant(reviewer, sim.Write)
	read := func() Requirements {
		return must(w.client.Requirements(t.Context(), must(w.client.Pull(t.Context(), p.Number))(t)))(t)
	}
	p.Review(w.AddUser("outsider"), sim.ChangesRequested, "", sim.LineComment{Path: "list.txt", Line: 1, Body: "Why?"})
	equal(t, "without rules", read(), Requirements{})

	w.repo.SetRules(
		sim.Rule{Branches: "main", RequiredChecks: []string{"test", "lint"}, Approvals: 1, Deployment: true, NoForcePush: true},
		sim.Rule{Branches: "main", RequiredChecks: []string{"test", "build"}, ResolveThreads: true, Classic: true},
	)
	want := Requirements{Checks: []string{"build", "lint", "test"}, NeedsApproval: true, OpenThreads: 1, OtherRules: []string{"required_deployments"}}
	equal(t, "with rules", read(), want)

	p.Review(reviewer, sim.ChangesRequested, "No.")
	want.NeedsApproval, want.ChangesAsked = false, []string{"reviewer"}
	equal(t, "after a request for changes", read(), want)
}

func TestRequirementsDoWithoutTheBranchesButNotWithoutTheReviews(t *testing.T) {
	w := newWorld(t)
	pull := must(w.client.Pull(t.Context(), w.openPull().Number))(t)
	denied := func(reviews string) (Requirements, error) {
		w.failNth(1, sim.Fault{Status: 200, Body: fmt.Sprintf(`{"errors": [{"type": "FORBIDDEN", "path": ["repository"], "message": "Not accessible"}],
			"data": {"repository": {"databaseId": %d, "pullRequest": {"number": %d, "reviewDecision": "REVIEW_REQUIRED",
			"baseRef": null, "headRef": null, "latestOpinionatedReviews": %s}}}}`, w.repo.ID, pull.Number, reviews)})
		return w.client.Requirements(t.Context(), pull)
	}
	equal(t, "without the branches", must(denied(`{"nodes": []}`))(t), Requirements{NeedsApproval: true})
	wantType[*ForbiddenError](t, errorOf(denied("null")))
}

func TestABranchIsUpdatedOnlyFromTheExpectedHead(t *testing.T) {
	w := newWorld(t)
	ctx, p := t.Context(), w.openPull()
	head := p.State().HeadSHA
	w.repo.Commit(w.maintainer, "main", "Move on", sim.Files{"later.txt": "later\n"})
	noError(t, w.client.UpdateBranch(ctx, p.Number, head))
	equal(t, "what the head updates", must(w.client.Requirements(ctx, must(w.client.Pull(ctx, p.Number))(t)))(t).UpdateOf, head)

	w.repo.Commit(w.maintainer, "main", "Move again", sim.Files{"last.txt": "last\n"})
	wantType[*InvalidError](t, w.client.UpdateBranch(ctx, p.Number, head))
}

func TestSummariesSurviveAMissingPullRequestAndATimeout(t *testing.T) {
	w := newWorld(t)
	p := w.openPull()
	w.repo.SetCheck("topic", sim.Check{Name: "scan", Conclusion: sim.Failure, External: true})
	refs := []PullRef{{w.client, 99}, {w.client, p.Number}}
	equal(t, "the first answer", must(w.hub.PullSummaries(t.Context(), refs))(t)[1].MergeState, StateUnknown)

	w.failNth(1, sim.Fault{Status: 200, Body: `{"errors": [{"message": "Something went wrong. This may be the result of a timeout"}]}`})
	equal(t, "summaries", must(w.hub.PullSummaries(t.Context(), refs))(t), []PullSummary{{}, {
		Found: true, MergeState: StateUnstable,
		Head: CommitSummary{p.State().HeadSHA, CheckFailed}, Base: CommitSummary{SHA: w.repo.Head("main")},
	}})
}

func TestChecksAreReadAsGitHubMeansThem(t *testing.T) {
	w := newWorld(t)
	ctx, sha := t.Context(), w.repo.Head("main")
	for _, check := range []sim.Check{
		{Name: "bump", Conclusion: sim.Failure, Event: "dynamic"},
		{Name: "deploy", Waiting: true, Event: "pull_request"},
		{Name: "nightly", Conclusion: sim.Failure, MayFail: true},
		{Name: "sign-off", Conclusion: sim.ActionRequired, External: true},
		{Name: "slow", Conclusion: sim.Cancelled, Event: "merge_group", Annotation: "The job has exceeded the maximum execution time of 5m0s"},
	} {
		w.repo.SetCheck(sha, check)
	}
	checks, partial, err := w.client.VisibleChecks(ctx, sha)
	noError(t, err)
	equal(t, "states", states(checks), "bump=failed deploy=awaiting nightly=failed sign-off=awaiting slow=cancelled")
	equal(t, "optional", convert(checks, func(c Check) bool { return c.Optional }), []bool{true, false, true, false, false})
	equal(t, "partial", partial, false)
	equal(t, "the slow job ran out of time", must(w.client.RanOutOfTime(ctx, checks[4].JobID))(t), true)
	equal(t, "the failed job ran out of time", must(w.client.RanOutOfTime(ctx, checks[0].JobID))(t), false)

	w.connect(t, Options{Token: secret.New(w.account.NewToken(sim.TokenOptions{NoChecks: true}))})
	_, partial, err = w.client.VisibleChecks(ctx, sha)
	noError(t, err)
	equal(t, "partial for a fine-grained token", partial, true)
}
