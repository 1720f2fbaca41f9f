package scale_test

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/atelier-works/factory/e2e/rig"
	"github.com/atelier-works/factory/internal/config"
	"github.com/atelier-works/factory/internal/sim/github"
	"github.com/atelier-works/factory/internal/testkit"
	"github.com/atelier-works/factory/internal/work"
)

// never is a schedule that only fire sets off.
var never = rig.Must(config.ParseCron("0 0 0 29 2 *"))

func TestAFewRepositoriesAreListedOneByOne(t *testing.T) {
	t.Parallel()
	w := rig.New(t, rig.Options{})
	repos := addRepos(w, "acme", 3)
	w.Config.Repos, w.Config.Schedules = names(repos), config.Schedules{PollIssues: never, PollPRs: never}
	d := serveHeld(w)
	fire(w, "poll_issues")
	rig.Equal(t, "listings in the first poll", len(w.GitHub.Requests(github.RouteListIssues)), 3)

	w.GitHub.ClearRequests()
	spent, _ := w.Account.RateUsed()
	fire(w, "poll_issues", "poll_prs")
	rig.Equal(t, "requests of two polls that fire together", len(w.GitHub.Requests()), 3)
	spentSince, _ := w.Account.RateUsed()
	rig.Equal(t, "quota spent while idle", spentSince-spent, 0)

	issue := label(w, repos[1])
	fire(w, "poll_prs")
	rig.Equal(t, "what poll_prs alone nominates", w.Count("nominations"), 1)
	rig.Equal(t, "the issues that it claims", len(itemsOf(d, repos[1])), 0)

	// The nomination of a repository that has left the config is not claimed.
	d.Kill()
	w.Config.Repos = []string{repos[0].FullName(), repos[2].FullName()}
	other := label(w, repos[2])
	d.Start()
	d.Run("schedules", "run", "poll_issues")
	awaitClaim(d, repos[2], other)
	rig.Equal(t, "labels left in the dropped repository", len(issue.State().Labels), 1)
	rig.Equal(t, "claims at work", w.Count("flow_runs WHERE flow = 'claim'"), 0)
}

func TestManyRepositoriesAreListedByOwner(t *testing.T) {
	t.Parallel()
	w := rig.New(t, rig.Options{})
	owned, named := addRepos(w, "acme", 120), addRepos(w, "globex", 251)
	unserved, named := named[0], named[1:]
	w.Config.Owners, w.Config.Repos = []config.Owner{{Name: "acme"}}, append(names(named), "globex/missing")
	early := label(w, named[7])
	w.GitHub.Advance(time.Minute)
	for range 31 { // these push it off the first page
		unserved.OpenIssue(w.Outsider, "Noise", "")
	}
	ignored := label(w, unserved)
	d := serveHeld(w)
	awaitClaim(d, named[7], early)
	rig.Contains(t, "the notice", d.AwaitNotice("repository_unreachable").Message, "globex/missing")
	atMost(t, "requests from the start to the first claim, but for polls", len(w.GitHub.Requests())-len(w.GitHub.Requests(routeOwnerIssues)), 30)

	issue := label(w, owned[99])
	awaitClaim(d, owned[99], issue)
	issue.Close(w.Maintainer)
	awaitStatus(d, owned[99], issue, work.Cancelled)
	rig.Equal(t, "labels left in a repository that is not served", len(ignored.State().Labels), 1)
	rig.Equal(t, "listings of single repositories", len(w.GitHub.Requests(github.RouteListIssues)), 0)
	rig.Equal(t, "pages of repositories", len(w.GitHub.Requests(routeOwnerRepos)), 2)
	testkit.Eventually(t, "the listings to cost nothing", func() bool {
		polls := w.GitHub.Requests(routeOwnerIssues)
		return polls[len(polls)-1].Status == http.StatusNotModified && polls[len(polls)-2].Status == http.StatusNotModified
	})

	// An owner whose listing is denied is swept instead.
	w.GitHub.Intercept(func(r github.Request) *github.Fault {
		if r.Route == routeOwnerIssues {
			return &github.Fault{Status: http.StatusNotFound, Body: `{"message":"Not Found"}`}
		}
		return nil
	})
	w.AwaitRequests(routeOwnerIssues, 1)
	awaitClaim(d, owned[3], label(w, owned[3]))
}

func TestPollingSlowsDownWhenTheQuotaRunsLow(t *testing.T) {
	t.Parallel()
	w := rig.New(t, rig.Options{})
	w.Config.Schedules = config.Schedules{PollIssues: never, CollectGitHub: never}
	w.Account.SetRateRemaining(10, time.Now().Add(time.Hour))
	d := w.Serve()
	poll := func() {
		d.Run("schedules", "run", "poll_issues")
		w.AwaitCount("flow_runs", 0)
	}
	for range 3 {
		w.Repo.OpenIssue(w.Outsider, "Noise", "")
		poll()
	}
	rig.Equal(t, "listings in three polls", len(w.GitHub.Requests(github.RouteListIssues)), 1)
}

func TestTheCollectionIsTheSafetyNet(t *testing.T) {
	t.Parallel()
	w := rig.New(t, rig.Options{})
	repos := addRepos(w, "acme", 59)
	reader := w.GitHub.AddUser("reader")
	w.GitHub.Org("acme").Grant(reader, github.Read)
	w.Env["ACME_READ"] = reader.NewToken(github.TokenOptions{ReadOnly: true})
	w.Config.Repos, w.Config.Owners = nil, []config.Owner{{Name: "acme", ReadTokenEnv: "ACME_READ"}}
	w.Config.Schedules = config.Schedules{CollectGitHub: never}
	deleted, moved, closed := label(w, repos[1]), label(w, repos[30]), label(w, repos[58])
	w.GitHub.Intercept(func(r github.Request) *github.Fault {
		if r.Route == github.RouteGraphQL && strings.Contains(r.Body, "name30") {
			return &github.Fault{Status: http.StatusBadGateway, Before: repos[2].Delete}
		}
		return nil
	})
	d := serveHeld(w)
	collect := func() {
		w.AwaitCount("flow_runs WHERE flow = 'collect_github'", 0)
		d.Run("schedules", "run", "collect_github")
	}
	collect()
	awaitClaim(d, repos[1], deleted)
	awaitClaim(d, repos[30], moved)
	awaitClaim(d, repos[58], closed)
	rig.Contains(t, "the notice", d.AwaitNotice("repository_unreachable").Message, "acme/repo-2")
	_, points := reader.RateUsed()
	if points == 0 {
		t.Error("the read-only token was not used")
	}

	deleted.Delete()
	moved.Transfer(w.Maintainer, w.GitHub.AddRepo("elsewhere/app", github.RepoOptions{}))
	closed.Close(w.Maintainer)
	collect()
	rig.Equal(t, "the deleted one", awaitStatus(d, repos[1], deleted, work.Cancelled).Reason, "issue_gone")
	rig.Equal(t, "the moved one", awaitStatus(d, repos[30], moved, work.Cancelled).Reason, "issue_gone")
	rig.Equal(t, "the closed one", awaitStatus(d, repos[58], closed, work.Cancelled).Reason, "closed")
	timeouts := 0
	for _, request := range w.GitHub.Requests(github.RouteGraphQL) {
		if request.Status == http.StatusBadGateway {
			timeouts++
		}
	}
	rig.Equal(t, "timeouts in two collections", timeouts, 1)
}
