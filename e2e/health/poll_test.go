package health_test

import (
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/atelier-works/factory/e2e/rig"
	"github.com/atelier-works/factory/internal/sim/github"
	"github.com/atelier-works/factory/internal/testkit"
	"github.com/atelier-works/factory/internal/work"
)

func TestAPollThatMeetsAFaultOfTheDatabaseIsToldOfAndGoesOn(t *testing.T) {
	t.Parallel()
	w := rig.New(t, rig.Options{})
	d := w.Serve()
	w.AwaitRequests(github.RouteListIssues, 2)
	rig.SQL[int](w, `CREATE FUNCTION fail() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RAISE connection_failure; END'`)
	rig.SQL[int](w, "CREATE TRIGGER fail BEFORE INSERT ON nominations EXECUTE FUNCTION fail()")
	issue := w.Label("Greet the reader", "We should say hello.")
	w.AwaitCount("flow_runs WHERE flow = 'poll_issues' AND waits > 0", 1)

	rig.SQL[int](w, "UPDATE flow_runs SET created_at = created_at - interval '11 minutes' WHERE flow = 'poll_issues'")
	awaitReadiness(d, "schedules have stalled")
	rig.Contains(t, "the notice", d.AwaitNotice("instance_stalled").Message, "poll_issues")

	rig.SQL[int](w, "DROP TRIGGER fail ON nominations")
	testkit.Eventually(t, "the claim", func() bool {
		rig.SQL[int](w, "UPDATE flow_runs SET wake_at = now() WHERE flow = 'poll_issues' AND job_id IS NULL")
		return w.Count("work_items") == 1
	})
	awaitReadiness(d, "ok")
	d.Await(issue.Number, work.AwaitingApproval)
	w.AwaitCount("notices WHERE cleared_at IS NULL", 0)
}

func TestOneRepositorysFaultIsNoOutage(t *testing.T) {
	t.Parallel()
	w := rig.New(t, rig.Options{})
	sick := w.GitHub.AddRepo("acme/sick", github.RepoOptions{})
	w.Config.Repos = append([]string{sick.FullName()}, w.Config.Repos...)
	var apiFails, apiHangs, gitFails, hung atomic.Bool
	answer := make(chan struct{})
	w.GitHub.Intercept(func(r github.Request) *github.Fault {
		git := strings.HasPrefix(r.Path, "/acme/sick.git/")
		api := !git && (strings.Contains(r.Path, "/acme/sick") || strings.Contains(r.Path, fmt.Sprint("/repositories/", sick.ID)))
		switch {
		case api && apiFails.Load(), git && gitFails.Load():
			return &github.Fault{Status: http.StatusInternalServerError}
		case api && apiHangs.CompareAndSwap(true, false):
			return &github.Fault{Before: func() {
				hung.Store(true)
				select {
				case <-answer:
				case <-t.Context().Done():
				}
			}}
		}
		return nil
	})
	const standing = "notices WHERE code = 'repository_failing' AND subject = 'acme/sick' AND cleared_at IS NULL"
	apiFails.Store(true)
	w.Serve()
	w.AwaitMessage("GitHub keeps failing for acme/sick")
	apiFails.Store(false)
	w.AwaitCount(standing, 0)

	apiHangs.Store(true)
	testkit.Eventually(t, "a listing that hangs", hung.Load)
	w.Label("Greet the reader", "We should say hello.")
	w.AwaitCount("work_items", 1)
	rig.Equal(t, "polls that failed", w.Count("job_failures WHERE flow LIKE 'poll%'"), 0)
	close(answer)

	gitFails.Store(true)
	sick.OpenIssue(w.Maintainer, "Task", "Please do it.", w.Config.TriggerLabel)
	w.AwaitCount(standing+" AND message NOT LIKE '%recent issues%'", 1)
	gitFails.Store(false)
	w.AwaitCount("work_items WHERE status = 'awaiting_approval'", 2)
	w.AwaitCount(standing, 0)
	rig.Equal(t, "notices of an outage", w.Count("notices WHERE code = 'github_down'"), 0)
}
