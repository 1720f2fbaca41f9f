package github

import (
	"strings"
	"testing"

	"github.com/atelier-works/factory/internal/secret"
	sim "github.com/atelier-works/factory/internal/sim/github"
)

func states(checks []Check) string {
	return strings.Join(convert(checks, func(c Check) string { return c.Name + "=" + string(c.State) }), " ")
}

func TestChecksComeFromWhateverIsReadable(t *testing.T) {
	w := newWorld(t)
	sha := w.repo.Head("main")
	checks := func(limits sim.TokenOptions) ([]Check, error) {
		w.connect(t, Options{Token: secret.New(w.account.NewToken(limits))})
		return w.client.Checks(t.Context(), sha)
	}
	equal(t, "none", must(checks(sim.TokenOptions{NoChecks: true}))(t), nil)
	wantType[*ForbiddenError](t, errorOf(checks(sim.TokenOptions{NoChecks: true, NoActions: true})))

	w.repo.SetCheck(sha, sim.Check{Name: "build", Conclusion: sim.TimedOut})
	w.repo.SetCheck(sha, sim.Check{Name: "lint"})
	w.repo.SetCheck(sha, sim.Check{Name: "scan", Conclusion: sim.Success, External: true})
	w.repo.SetStatus(sha, sim.Status{Context: "deploy", State: "error"})
	for limits, want := range map[sim.TokenOptions]string{
		{}:                                "build=timed_out deploy=failed lint=pending scan=passed",
		{NoActions: true}:                 "build=timed_out deploy=failed lint=pending scan=passed",
		{NoChecks: true}:                  "build=timed_out deploy=failed lint=pending",
		{NoChecks: true, NoActions: true}: "deploy=failed",
	} {
		equal(t, "checks", states(must(checks(limits))(t)), want)
	}

	for n := range int64(4) {
		w.failNth(n+1, sim.Fault{Status: 502})
		wantType[*UnavailableError](t, errorOf(checks(sim.TokenOptions{})))
	}
}

func TestRunsWithoutJobsCountAndSupersededOnesDoNot(t *testing.T) {
	w := newWorld(t)
	answers := map[string]string{
		"/check-runs": `{"total_count": 1, "check_runs": [
			{"id": 7, "name": "old", "conclusion": "cancelled", "check_suite": {"id": 1}}]}`,
		"/status": `{"total_count": 0, "state": "pending"}`,
		"/jobs":   `{"total_count": 0}`,
		"/runs": `{"total_count": 3, "workflow_runs": [
			{"id": 1, "workflow_id": 1, "check_suite_id": 1, "name": "CI", "conclusion": "cancelled"},
			{"id": 2, "workflow_id": 1, "check_suite_id": 2, "name": "CI"},
			{"id": 3, "workflow_id": 2, "check_suite_id": 3, "name": "Docs", "conclusion": "startup_failure"}]}`,
	}
	w.Intercept(func(r sim.Request) *sim.Fault {
		return &sim.Fault{Status: 200, Body: answers[r.Route[strings.LastIndex(r.Route, "/"):]]}
	})
	equal(t, "checks", states(must(w.client.Checks(t.Context(), "abc123"))(t)), "CI=pending Docs=failed")
}

func TestAFailedJobIsReadAndRerun(t *testing.T) {
	w := newWorld(t)
	ctx, sha := t.Context(), w.repo.Head("main")
	log := strings.Repeat("noise\n", 50_000) + "失敗: boom\n"
	w.repo.SetCheck(sha, sim.Check{Name: "test", Conclusion: sim.Failure, Title: "1 failed", Summary: "TestCart", Log: log})
	check := must(w.client.Checks(ctx, sha))(t)[0]
	equal(t, "summary", check.Summary, "1 failed\nTestCart")

	if end := must(w.client.JobLog(ctx, check.JobID, 100))(t); len(end) != 100 || !strings.HasSuffix(end, "失敗: boom\n") {
		t.Errorf("the log ends with %q", end)
	}
	equal(t, "cut inside a character", must(w.client.JobLog(ctx, check.JobID, len("敗: boom\n")+1))(t), "敗: boom\n")
	noError(t, w.client.RerunFailedJobs(ctx, check.RunID))
	equal(t, "after the rerun", states(must(w.client.Checks(ctx, sha))(t)), "test=pending")
}
