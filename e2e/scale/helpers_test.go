// Package scale_test tests discovery, webhooks, credentials, fairness and metrics on the built binary.
package scale_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/atelier-works/factory/e2e/rig"
	"github.com/atelier-works/factory/internal/sim/github"
	"github.com/atelier-works/factory/internal/testkit"
	"github.com/atelier-works/factory/internal/view"
	"github.com/atelier-works/factory/internal/work"
)

func TestMain(m *testing.M) { rig.Main(m) }

const (
	routeOwnerIssues = "GET /orgs/{org}/issues"
	routeOwnerRepos  = "GET /orgs/{org}/repos"
)

func addRepos(w *rig.World, owner string, count int) (repos []*github.Repo) {
	w.GitHub.Org(owner).Grant(w.Maintainer, github.Admin)
	w.GitHub.Org(owner).Grant(w.Account, github.Write)
	for n := range count {
		repos = append(repos, w.GitHub.AddRepo(fmt.Sprintf("%s/repo-%d", owner, n), github.RepoOptions{}))
	}
	return repos
}

func names(repos []*github.Repo) (all []string) {
	for _, repo := range repos {
		all = append(all, repo.FullName())
	}
	return all
}

func label(w *rig.World, repo *github.Repo) *github.Issue {
	return repo.OpenIssue(w.Maintainer, "Greet the reader", "Say hello.", w.Config.TriggerLabel)
}

// serveHeld starts a daemon that claims but runs no agent, for tests that need none.
func serveHeld(w *rig.World) *rig.Daemon {
	d := w.NewDaemon()
	w.Config.Claude.Concurrency = 1
	w.GitHub.Intercept(func(r github.Request) *github.Fault {
		if r.Route == github.RouteGitRefs {
			return &github.Fault{Hang: true}
		}
		return nil
	})
	d.Start()
	return d
}

func itemsOf(d *rig.Daemon, repo *github.Repo) []view.Item {
	return rig.Get[view.Items](d, "/items?repo="+repo.FullName()).Items
}

// awaitItem waits for the item of an issue to meet a condition.
func awaitItem(d *rig.Daemon, repo *github.Repo, issue *github.Issue, what string, met func(view.Item) bool) (found view.Item) {
	d.T.Helper()
	testkit.Eventually(d.T, fmt.Sprintf("%s#%d to be %s", repo.FullName(), issue.Number, what), func() bool {
		return slices.ContainsFunc(itemsOf(d, repo), func(it view.Item) bool {
			found = it
			return it.Number == issue.Number && met(it)
		})
	})
	return found
}

func awaitClaim(d *rig.Daemon, repo *github.Repo, issue *github.Issue) {
	d.T.Helper()
	awaitItem(d, repo, issue, "claimed", func(view.Item) bool { return true })
}

func awaitStatus(d *rig.Daemon, repo *github.Repo, issue *github.Issue, status work.Status) view.Item {
	d.T.Helper()
	return awaitItem(d, repo, issue, string(status), func(it view.Item) bool { return it.Status == status })
}

// fire makes schedules fall due together, and waits for their runs to end.
func fire(w *rig.World, schedules ...string) {
	w.T.Helper()
	named := "name IN ('" + strings.Join(schedules, "', '") + "')"
	rig.SQL[int](w, "UPDATE schedules SET next_run_at = now(), last_run_at = NULL WHERE "+named)
	w.AwaitCount("schedules WHERE last_run_at IS NULL AND "+named, 0)
}

func scrape(t *testing.T, d *rig.Daemon, token string) string {
	t.Helper()
	request := rig.Must(http.NewRequestWithContext(t.Context(), http.MethodGet, d.API.URL+"/metrics", nil))
	request.Header.Set("Authorization", "Bearer "+token)
	status, body := rig.Send(request)
	rig.Equal(t, "the status of /metrics", status, http.StatusOK)
	return body
}

func atMost(t *testing.T, what string, got, most int) {
	t.Helper()
	if got > most {
		t.Errorf("%s: got %d, want %d at most", what, got, most)
	}
}
