package setup

import (
	"crypto/rand"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/atelier-works/factory/e2e/rig"
	"github.com/atelier-works/factory/internal/config"
	"github.com/atelier-works/factory/internal/doctor"
	"github.com/atelier-works/factory/internal/sim/github"
	"github.com/atelier-works/factory/internal/sim/model"
	"github.com/atelier-works/factory/internal/testkit"
	"github.com/atelier-works/factory/internal/work"
)

// report has a line for each finding: its repository, check, status, detail, remedy and output.
func report(t *testing.T, host *rig.Daemon, wantCode int, args ...string) string {
	t.Helper()
	host.WriteConfig()
	result := host.Try(append([]string{"doctor", "--json"}, args...)...)
	var diagnosis struct {
		OK       bool
		Findings []doctor.Finding
	}
	if err := json.Unmarshal([]byte(result.Stdout), &diagnosis); err != nil || result.Code != wantCode {
		t.Fatalf("doctor: exit %d, %v:\n%s%s", result.Code, err, result.Stdout, result.Stderr)
	}
	rig.Equal(t, "ok", diagnosis.OK, wantCode == 0)
	var lines []string
	for _, f := range diagnosis.Findings {
		if f.Status != doctor.OK && f.Remedy == "" {
			t.Errorf("no remedy for %+v", f)
		}
		lines = append(lines, strings.Join([]string{f.Repo, f.Check, string(f.Status), f.Detail, f.Remedy, f.Output}, " "))
	}
	return strings.Join(lines, "\n")
}

func withSettings(text string) github.RepoOptions {
	return github.RepoOptions{Files: github.Files{config.RepoFile: text}, Labels: []string{
		"Factory", "factory:review", "factory:fix", "factory:ask", "factory:design", "factory:direct",
	}}
}

func TestDoctorPassesBesideADaemonAndChangesNothing(t *testing.T) {
	t.Parallel()
	w := newWorld(t, rig.Options{PrivateDatabase: true, Repo: withSettings("setup: touch made\nchecks: test -e made")})
	w.Config.Claude.Command = testkit.Claude(t)
	temp := testkit.Dir(t)
	w.Env["TMPDIR"] = temp
	host := w.Serve()
	messages := w.Discord.Requests()

	rig.Contains(t, "the report", report(t, host, 0, "--checks"),
		"git ok", "postgresql ok", "sandbox ok", "claude ok version", "credential ok", "discord ok", "github ok factory-bot",
		"acme/app permissions ok", "acme/app labels ok", "acme/app rules ok",
		"acme/app setup ok `touch made` passed", "acme/app checks ok `test -e made` passed",
		"acme/app prepared ok the tree is not kept, since a daemon is using")
	rig.Equal(t, "workspaces", len(rig.Must(os.ReadDir(filepath.Join(host.StateDir, "workspaces")))), 0)

	rig.Equal(t, "writes to GitHub", len(w.GitHub.Writes()), 0)
	rig.Equal(t, "branches", len(w.Repo.Branches()), 1)
	rig.Equal(t, "posts to Discord", w.Discord.Requests(), messages)
	rig.Equal(t, "files left behind", len(rig.Must(os.ReadDir(temp))), 0)
	host.Run("items")
}

func TestTheFirstItemStartsFromTheTreeThatDoctorPrepared(t *testing.T) {
	t.Parallel()
	var setups atomic.Int32
	counter := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { setups.Add(1) }))
	t.Cleanup(counter.Close)
	w := rig.New(t, rig.Options{
		Repo: withSettings("checks: [test -e made -a -e ~/made, test ! -e litter && touch litter]"),
		Script: rig.Implementing(func(model.Conversation) []model.Step {
			return []model.Step{model.Bash("test -e made -a ! -e litter && echo hello > greeting.txt"), rig.Implements("done", "Adds the greeting.")}
		}),
	})
	w.Repo.Commit(w.Maintainer, "main", "Ignore what is made", github.Files{".gitignore": "made\nlitter\n"})
	address := counter.Listener.Addr().String()
	w.Config.PerRepo = map[string]config.RepoOverrides{rig.RepoName: {
		Services: []string{address}, Setup: []string{"curl -fsS http://" + address, "touch made ~/made"},
	}}
	d := w.NewDaemon()

	examined := d.Try("doctor", "--checks", "--json")
	var diagnosis struct{ Findings []doctor.Finding }
	rig.Equal(t, "the error in the JSON", json.Unmarshal([]byte(examined.Stdout), &diagnosis), nil)
	rig.Contains(t, "the findings", examined.Stdout, "the tree is kept in", `"seconds"`)
	rig.Contains(t, "the progress", examined.Stderr, "running  setup        `touch made ~/made` in acme/app", "running  checks       `test -e made")

	d.Start()
	issue := w.Label("Greet the reader", "Say hello.")
	d.Approve(issue.Number)
	rig.Equal(t, "the verdict", d.Await(issue.Number, work.PROpen).Verdict.Result, work.CheckPassed)
	rig.Equal(t, "greeting.txt", w.PushedFile("greeting.txt"), "hello\n")
	rig.Equal(t, "runs of setup", setups.Load(), 1)
}

func TestDoctorNamesWhatIsWrongWithTheHost(t *testing.T) {
	t.Parallel()
	w := newWorld(t, rig.Options{})
	host := w.NewDaemon()
	rig.Contains(t, "the text", host.Run("doctor"), "at FACTORY_DATABASE_URL", "missing: factory, factory:ask", "Remedy: run `factory init --labels")
	if _, err := os.Stat(host.StateDir); err == nil {
		t.Error("doctor made the state directory")
	}

	w.Config.Discord.Mute = []string{"piked"}
	rig.Contains(t, "the report", report(t, host, 0), "discord warning there is no event piked")
	rig.Contains(t, "config check", host.Try("config", "check").Stderr, "discord.mute: there is no event piked")

	w.GitHub.RevokeToken(w.Account.Token)
	w.Discord.Delete()
	w.Config.Claude.Command = filepath.Join(host.Home, "absent")
	w.Env["ANTHROPIC_API_KEY"] = rand.Text()
	w.Env["FACTORY_DATABASE_URL"] = "not a URL"
	rig.Contains(t, "the report", report(t, host, 1, "--state-dir", filepath.Join(host.ConfigPath, "state")),
		"postgresql failed", "disk failed", "claude failed", "npm install",
		"credential failed ANTHROPIC_API_KEY is refused", "discord failed the webhook does not exist", "github failed")

	clear(w.Env)
	w.Env["PATH"] = host.Home
	w.Config.Sandbox.Mode = "bubblewrap"
	rig.Contains(t, "the report", report(t, host, 1),
		"git failed", "sandbox failed", "credential failed no Claude credential", "github failed no GitHub credential")
}

func TestDoctorNamesWhatIsWrongWithEachRepository(t *testing.T) {
	t.Parallel()
	w := newWorld(t, rig.Options{PrivateDatabase: true, Repo: withSettings("cheks: make")})
	w.GitHub.AddRepo("acme/signed", github.RepoOptions{Files: github.Files{".gitleaks.toml": "[[rules]"}}).SetRules(github.Rule{Branches: "*", Signatures: true})
	w.GitHub.AddRepo("acme/locked", github.RepoOptions{}).SetRules(github.Rule{Branches: "*", NoCreation: true})
	w.GitHub.AddRepo("acme/quiet", github.RepoOptions{NoIssues: true})
	w.GitHub.AddRepo("acme/old", github.RepoOptions{}).SetArchived(true)
	w.GitHub.AddRepo("other/public", github.RepoOptions{})
	w.Config.Repos, w.Config.Owners = []string{"acme/old", "acme/absent", "other/public"}, []config.Owner{{Name: "acme"}}
	host := w.NewDaemon()

	rig.Contains(t, "the report", report(t, host, 1),
		"acme/old permissions failed the repository is archived", "acme/absent permissions failed",
		"other/public permissions failed factory's account may not write", "acme/* owner ok 4 repositories",
		"acme/app settings failed .factory.yaml:1", "acme/signed rules failed commits must be signed",
		"acme/locked rules warning", "acme/locked settings warning there are no checks", "acme/quiet permissions failed issues are turned off",
		"acme/signed gitleaks warning .gitleaks.toml is invalid", "line 1")

	w.Env["GITHUB_TOKEN"] = w.Account.NewToken(github.TokenOptions{ReadOnly: true, Expires: time.Now().Add(48 * time.Hour)})
	narrowed := report(t, host, 1, "--repo", "acme/locked")
	rig.Contains(t, "the report", narrowed, "github warning", "the token expires", "acme/locked permissions failed the token may not push")
	rig.Equal(t, "others are examined", strings.Contains(narrowed, "acme/app"), false)

	w.Env["GITHUB_TOKEN"] = w.Account.NewToken(github.TokenOptions{NoChecks: true, NoActions: true})
	rig.Contains(t, "the report", report(t, host, 1, "--repo", "acme/locked"), "grant the token actions=read")
}

func TestDoctorRunsChecksAsTheDaemonWould(t *testing.T) {
	t.Parallel()
	w := newWorld(t, rig.Options{PrivateDatabase: true})
	host := w.NewDaemon()
	w.GitHub.AddRepo("acme/broken", withSettings("setup: exit 3\nchecks: echo reached"))
	w.Env["REGISTRY_TOKEN"] = rand.Text()
	w.Config.Repos = append(w.Config.Repos, "acme/broken")
	w.Config.PerRepo = map[string]config.RepoOverrides{rig.RepoName: {
		SetupSecrets: []string{"REGISTRY_TOKEN"},
		Setup:        []string{`echo "$REGISTRY_TOKEN" >token`},
		Checks: []string{
			`test -s token -a -z "$REGISTRY_TOKEN$GITHUB_TOKEN"`, "cat token; false", "absent-program", "cat " + host.ConfigPath,
		},
	}}

	found := report(t, host, 1, "--checks")
	rig.Contains(t, "the report", found, "checks ok `test -s token", "checks failed `cat token; false`",
		"`absent-program` failed, so changes will be unverified. It needs `absent-program`", "checks failed `cat /", "acme/broken setup failed", "[exit status 3]")
	rig.Equal(t, "the secret is shown", strings.Contains(found, w.Env["REGISTRY_TOKEN"]), false)
	rig.Equal(t, "a check ran after a failed setup", strings.Contains(found, "reached"), false)
}

func TestDoctorNamesTheEventsThatAWebhookLacks(t *testing.T) {
	t.Parallel()
	w := newWorld(t, rig.Options{Repo: withSettings("checks: 'true'")})
	w.Config.Claude.Command, w.Env["FACTORY_WEBHOOK_SECRET"] = testkit.Claude(t), "a-secret-that-is-long-enough"
	w.Repo.AddHook("https://factory.example/webhooks/github", "issues", "pull_request")
	host := w.NewDaemon()
	rig.Contains(t, "the report", report(t, host, 0), "acme/app commands ok", "acme/app webhook ok the token sees no active one")
	w.Repo.Grant(w.Account, github.Admin)
	rig.Contains(t, "the report", report(t, host, 0), "acme/app webhook warning it does not send issue_comment, pull_request_review,")
}
