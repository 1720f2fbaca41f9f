package main

import (
	"context"
	"crypto/rand"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/atelier-works/factory/internal/config"
	"github.com/atelier-works/factory/internal/db"
	"github.com/atelier-works/factory/internal/db/embedded"
	"github.com/atelier-works/factory/internal/sim/agent"
	"github.com/atelier-works/factory/internal/sim/github"
)

// world is a simulated GitHub and the config for it: the defaults, with budgets out of the way.
type world struct {
	*lab
	dir                 string
	github              *github.Server
	maintainer, account *github.User
	repos               []*github.Repo
	config              *config.Config
	env                 []string
	db                  *pgx.Conn // nil while each daemon runs its own server
}

// newWorld serves up to ten repositories by name, and more by their owner.
func (l *lab) newWorld(repos int, agentTakes time.Duration) *world {
	w := &world{lab: l, dir: must(os.MkdirTemp("", "factory-bench-")), config: config.Default()}
	l.onClear(func() { _ = os.RemoveAll(w.dir) })
	check(os.Chmod(w.dir, 0o711)) // under root, PostgreSQL runs as another user
	w.github = must(github.Start(github.Options{Dir: w.dir}))
	l.onClear(func() { _ = w.github.Close() })
	w.maintainer, w.account = w.github.AddUser("maintainer"), w.github.AddUser("factory-bot")
	w.github.Org("acme").Grant(w.maintainer, github.Admin)
	w.github.Org("acme").Grant(w.account, github.Write)
	for n := range repos {
		w.addRepo(fmt.Sprint("acme/repo-", n), nil)
	}
	cfg := w.config
	if repos > 10 {
		cfg.Repos, cfg.Owners = nil, []config.Owner{{Name: "acme"}}
	}
	cfg.GitHub.URL, cfg.Console.Listen, cfg.Budget.DailyUSD = w.github.URL, "127.0.0.1:0", 10_000
	cfg.Claude.Command = must(agent.Install(filepath.Join(w.dir, "agent"), l.binary, agent.Options{Delay: agentTakes}))
	w.env = []string{"PATH=" + os.Getenv("PATH"), "GITHUB_TOKEN=" + w.account.Token, "ANTHROPIC_API_KEY=made-up-" + rand.Text()}
	return w
}

func (w *world) addRepo(name string, files github.Files) *github.Repo {
	repo := w.github.AddRepo(name, github.RepoOptions{Files: files})
	w.repos, w.config.Repos = append(w.repos, repo), append(w.config.Repos, name)
	return repo
}

// agentStarts notes when each agent's first line of output reached the database.
const agentStarts = `
	CREATE TABLE agent_starts AS SELECT id AS run_id, started_at AS at FROM agent_runs WITH NO DATA;
	CREATE FUNCTION note_start() RETURNS trigger LANGUAGE plpgsql AS
		'BEGIN INSERT INTO agent_starts VALUES (NEW.id, clock_timestamp()); RETURN NULL; END';
	CREATE TRIGGER note_start AFTER UPDATE OF version ON agent_runs
		FOR EACH ROW WHEN (OLD.version = '' AND NEW.version <> '') EXECUTE FUNCTION note_start()`

// serve starts a daemon on a server that the bench can read too. It has the settings of the private one.
func (w *world) serve() *host {
	server := must(embedded.Start(w.ctx, filepath.Join(w.dir, "postgres"), slog.New(slog.DiscardHandler)))
	w.onClear(func() { _ = server.Stop() })
	w.env = append(w.env, "FACTORY_DATABASE_URL="+server.URL().Reveal())
	cfg := must(pgx.ParseConfig(server.URL().Reveal()))
	cfg.RuntimeParams["search_path"] = db.Schema
	w.db = must(pgx.ConnectConfig(w.ctx, cfg))
	w.onClear(func() { _ = w.db.Close(context.WithoutCancel(w.ctx)) })

	h := w.newHost()
	h.start()
	must(w.db.Exec(w.ctx, agentStarts))
	h.poll()
	return h
}

// awaitValue repeats a query until it gives a value.
func awaitValue[T any](w *world, what, query string, args ...any) T {
	var value *T
	w.await(what, 200*time.Millisecond, func() bool {
		check(w.db.QueryRow(w.ctx, "SELECT ("+query+")", args...).Scan(&value))
		return value != nil
	})
	return *value
}

// trigger is an issue, and the moment at which a person acted on it.
type trigger struct {
	repo  *github.Repo
	issue *github.Issue
	at    time.Time
}

func (w *world) label(repo *github.Repo) trigger {
	repo.Head("main") // the simulator writes a repository to disk on first use
	return trigger{repo, repo.OpenIssue(w.maintainer, "Greet the reader", "Say hello.", w.config.TriggerLabel), time.Now()}
}

// untilAgent is the time from a trigger to the start of a stage's agent.
func (w *world) untilAgent(t trigger, stage string) time.Duration {
	return awaitValue[time.Time](w, "an agent to start", `
		SELECT min(s.at) FROM agent_starts s JOIN agent_runs a ON a.id = s.run_id JOIN work_items i ON i.id = a.item_id
		WHERE i.repo_id = $1 AND i.number = $2 AND a.stage = $3`, t.repo.ID, t.issue.Number, stage).Sub(t.at)
}

// reached waits for an issue's item to have come to a status, and returns when it did.
func (w *world) reached(t trigger, status string) time.Time {
	return awaitValue[time.Time](w, "an item to be "+status, `
		SELECT min(e.at) FROM work_item_events e JOIN work_items i ON i.id = e.item_id
		WHERE i.repo_id = $1 AND i.number = $2 AND e.to_status = $3`, t.repo.ID, t.issue.Number, status)
}
