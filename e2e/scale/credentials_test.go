package scale_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/atelier-works/factory/e2e/rig"
	"github.com/atelier-works/factory/internal/config"
	"github.com/atelier-works/factory/internal/sim/github"
	"github.com/atelier-works/factory/internal/sim/model"
	"github.com/atelier-works/factory/internal/testkit"
	"github.com/atelier-works/factory/internal/work"
)

func TestAnAppSweepsInBatchesAndOutlivesItsToken(t *testing.T) {
	t.Parallel()
	expired := make(chan struct{})
	w := rig.New(t, rig.Options{Script: rig.Implementing(func(model.Conversation) []model.Step {
		return []model.Step{model.Bash("echo hello > greeting.txt"), model.Wait(expired), rig.Implements("done", "Adds the greeting.")}
	})})
	repos, other := addRepos(w, "acme", 70), addRepos(w, "globex", 1)[0]
	app := w.GitHub.AddApp("factory", github.TokenOptions{})
	app.Install("acme")
	app.Install("globex")
	delete(w.Env, "GITHUB_TOKEN")
	w.Env["FACTORY_GITHUB_APP_KEY"], w.Config.GitHub.AppID = string(app.PrivateKey), app.ID
	w.Config.Owners, w.Config.Repos = []config.Owner{{Name: "acme"}, {Name: "globex"}}, nil
	d := w.Serve()

	repo, issue := repos[69], label(w, repos[69])
	awaitStatus(d, repo, issue, work.AwaitingApproval)
	d.Run("approve", issue.URL())
	testkit.Eventually(t, "the agent to be at work", func() bool { return w.Model.Waiting() == 1 })
	app.ExpireTokens()
	close(expired)
	awaitStatus(d, repo, issue, work.PROpen)
	rig.Equal(t, "the pull request's author", repo.Pulls()[0].State().Author, app.Bot.Login)
	rig.Equal(t, "implementing conversations", len(w.Model.Conversations(model.Implement)), 1)

	// A batch cannot show a closing, so a repository with work in it is listed as well.
	d.Run("hold", "--for", "1h", "--reason", "No more agents")
	closed, second := label(w, repos[5]), label(w, other)
	nominated := func(want int) func() bool {
		return func() bool {
			return w.Count("nominations WHERE kind = 'issue'") == want
		}
	}
	testkit.Eventually(t, "both installations to nominate", nominated(2))
	closed.Close(w.Maintainer)
	second.Close(w.Maintainer)
	testkit.Eventually(t, "the closings to be seen", nominated(0))
	listed := map[string]bool{}
	for _, request := range w.GitHub.Requests(github.RouteListIssues, routeOwnerIssues) {
		path, _, _ := strings.Cut(request.Path, "?")
		listed[path] = true
	}
	atMost(t, "repositories that were listed singly", len(listed), 3)
}

func TestEachOwnerHasItsOwnTokenAndLimit(t *testing.T) {
	t.Parallel()
	w := rig.New(t, rig.Options{})
	limited := addRepos(w, "globex", 1)[0]
	account := w.GitHub.AddUser("second-bot")
	w.GitHub.Org("globex").Grant(account, github.Write)
	delete(w.Env, "GITHUB_TOKEN")
	w.Env["FIRST_TOKEN"], w.Env["SECOND_TOKEN"] = w.Account.Token, account.Token
	w.Config.Repos, w.Config.Owners = nil, []config.Owner{{Name: "globex", TokenEnv: "SECOND_TOKEN"}, {Name: "acme", TokenEnv: "FIRST_TOKEN"}}
	// The limit meets a claim, as well as the polls after it.
	w.GitHub.Intercept(func(r github.Request) *github.Fault {
		if r.Login == account.Login && r.Route == github.RouteRemoveLabel {
			return new(github.PrimaryLimit(time.Now().Add(time.Hour)))
		}
		return nil
	})
	waiting := label(w, limited)
	d := w.Serve()
	rig.Contains(t, "the notice", d.AwaitNotice("github_credential_limit").Message, "globex")
	rig.Equal(t, "who took the limited owner's issue", strings.Join(waiting.State().Assignees, ""), account.Login)

	issue := label(w, w.Repo)
	awaitStatus(d, w.Repo, issue, work.AwaitingApproval)
	rig.Equal(t, "who took the other's", strings.Join(issue.State().Assignees, ""), w.Account.Login)

	public, private := scrape(t, d, "wrong"), scrape(t, d, d.API.Token.Reveal())
	if strings.Contains(public, "acme") || strings.Contains(public, "globex") {
		t.Errorf("the metrics name an owner without the token:\n%s", public)
	}
	rig.Contains(t, "the metrics with the token", private, `factory_github_quota_remaining{credential="globex",resource="core"} 0`)
	rig.Contains(t, "the metrics", public, "go_goroutines", "factory_database_up 1", "factory_repositories 2", "factory_slots 4",
		`factory_items_active{kind="issue",status="awaiting_approval"} 1`, `factory_queue_depth{lane="control",state="waiting"} 1`,
		`factory_pickup_seconds{kind="issue",stat="p95"}`, `factory_stage_seconds{stage="requirements",stat="max"}`,
		`factory_agent_runs{outcome="done",stage="requirements"} 1`, `factory_notices{code="github_credential_limit"} 1`)

	// These exist only while there is something to report.
	sometimes := "factory_items_ended factory_failures factory_github_token_expiry_timestamp_seconds"
	alerts := rig.Must(os.ReadFile(filepath.Join(testkit.Root(), "configs", "alerts.yaml")))
	rig.Contains(t, "the metrics that the alerts use", public+sometimes, regexp.MustCompile(`factory_\w+`).FindAllString(string(alerts), -1)...)
}
