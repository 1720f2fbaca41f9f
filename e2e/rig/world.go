package rig

import (
	"crypto/rand"
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/atelier-works/factory/internal/config"
	"github.com/atelier-works/factory/internal/db/embedded/pgtest"
	"github.com/atelier-works/factory/internal/sim/agent"
	"github.com/atelier-works/factory/internal/sim/discord"
	"github.com/atelier-works/factory/internal/sim/github"
	"github.com/atelier-works/factory/internal/sim/github/githubtest"
	"github.com/atelier-works/factory/internal/sim/model"
	"github.com/atelier-works/factory/internal/testkit"
)

// RepoName is the repository that a World starts with.
const RepoName = "acme/app"

// Options shape a World.
type Options struct {
	Repo github.RepoOptions
	// Script drives the real Claude Code, and after AddCodex the real Codex. Without one, the stand-in agent runs, as Agent says.
	Script model.Script
	Agent  agent.Options
	// DatabaseURL defaults to a new database with factory's tables; with PrivateDatabase each daemon runs its own server.
	DatabaseURL     string
	PrivateDatabase bool
}

// World is everything around the daemons of one test.
type World struct {
	T       testing.TB
	GitHub  *github.Server
	Discord *discord.Server
	Model   *model.Server // nil with the stand-in agent
	Repo    *github.Repo

	Maintainer *github.User // has write access
	Outsider   *github.User // has none
	Account    *github.User // factory's own

	// Config and Env may be changed at any time; a daemon reads them when it starts.
	// The config polls each second, paces nothing, and leaves pull requests alone.
	// In its time zone it is about noon, so no day ends during a test.
	Config *config.Config
	Env    map[string]string

	usualDatabase string // the URL of the one that New made, if it did

	poolsMu sync.Mutex
	pools   map[string]*pgxpool.Pool // by URL
}

// New starts the simulators.
func New(tb testing.TB, opts Options) *World {
	tb.Helper()
	w := &World{T: tb, GitHub: githubtest.New(tb), Config: config.Default(), pools: map[string]*pgxpool.Pool{}}
	w.Maintainer, w.Outsider, w.Account = w.GitHub.AddUser("maintainer"), w.GitHub.AddUser("outsider"), w.GitHub.AddUser("factory-bot")
	w.GitHub.Org("acme").Grant(w.Maintainer, github.Admin)
	w.GitHub.Org("acme").Grant(w.Account, github.Write)
	w.Repo = w.GitHub.AddRepo(RepoName, opts.Repo)
	w.Discord = Must(discord.Start())
	tb.Cleanup(func() { _ = w.Discord.Close() })

	cfg, everySecond := w.Config, Must(config.ParseCron("* * * * * *"))
	cfg.Repos, cfg.GitHub.URL, cfg.GitHub.WritesPerMinute = []string{RepoName}, w.GitHub.URL, 0
	cfg.Schedules = config.Schedules{PollIssues: everySecond}
	cfg.Review.Auto, cfg.Review.AutoFix, cfg.CI.Fix, cfg.CI.FixConflicts = false, false, false, false
	cfg.Timezone = Must(config.ParseZone(fmt.Sprintf("Etc/GMT%+d", time.Now().UTC().Hour()-12)))
	cfg.Console.Listen = "127.0.0.1:0"
	w.Env = map[string]string{
		"GITHUB_TOKEN": w.Account.Token, "ANTHROPIC_API_KEY": "made-up-" + rand.Text(), "DISCORD_WEBHOOK_URL": w.Discord.URL,
	}
	if opts.DatabaseURL == "" && !opts.PrivateDatabase {
		w.usualDatabase = pgtest.MigratedURL(tb)
		opts.DatabaseURL = w.usualDatabase
	}
	w.Env["FACTORY_DATABASE_URL"] = opts.DatabaseURL

	if opts.Script == nil {
		cfg.Claude.Command = Must(agent.Install(tb.TempDir(), Binary(), opts.Agent))
		return w
	}
	w.Model = model.Start(opts.Script)
	tb.Cleanup(w.Model.Close)
	cfg.Claude.Command, w.Env["ANTHROPIC_BASE_URL"] = testkit.Claude(tb), w.Model.URL
	return w
}

// AddCodex sets Codex up, with the same scripted model. The config says what it does.
func (w *World) AddCodex() {
	w.Config.Codex.Command = testkit.Codex(w.T)
	w.Env["OPENAI_BASE_URL"], w.Env["OPENAI_API_KEY"] = w.Model.URL+"/v1", "made-up-"+rand.Text()
}

// CarryPulls has factory carry pull requests, as it does by default.
func (w *World) CarryPulls() {
	defaults, schedules := config.Default(), &w.Config.Schedules
	schedules.PollPRs, schedules.WatchCI = schedules.PollIssues, schedules.PollIssues
	w.Config.Review, w.Config.CI = defaults.Review, defaults.CI
}

// Must unwraps a result that only a broken test machine would deny.
func Must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// Label has the maintainer open an issue with the trigger label.
func (w *World) Label(title, body string) *github.Issue {
	return w.Repo.OpenIssue(w.Maintainer, title, body, w.Config.TriggerLabel)
}

// PushedFile reads a file on the branch of the first pull request.
func (w *World) PushedFile(name string) string {
	content, _ := w.Repo.File(w.Repo.Pulls()[0].State().Head, name)
	return content
}

// AwaitRequests waits until GitHub has had so many more requests to a route.
func (w *World) AwaitRequests(route string, more int) {
	w.T.Helper()
	want := len(w.GitHub.Requests(route)) + more
	testkit.Eventually(w.T, "requests to "+route, func() bool { return len(w.GitHub.Requests(route)) >= want })
}

// AwaitHeldAgent waits until the model keeps one agent waiting for a response.
func (w *World) AwaitHeldAgent() {
	w.T.Helper()
	testkit.Eventually(w.T, "the agent to be at work", func() bool { return w.Model.Waiting() == 1 })
}

// Messages returns the Discord messages that hold every one of the texts.
func (w *World) Messages(texts ...string) (found []string) {
	for _, message := range w.Discord.Messages() {
		if missing(message.Text(), texts) == "" {
			found = append(found, message.Text())
		}
	}
	return found
}

// AwaitMessage waits for a Discord message that holds every one of the texts.
func (w *World) AwaitMessage(texts ...string) string {
	w.T.Helper()
	testkit.Eventually(w.T, "a Discord message with "+strings.Join(texts, " and "), func() bool { return len(w.Messages(texts...)) > 0 })
	return w.Messages(texts...)[0]
}
