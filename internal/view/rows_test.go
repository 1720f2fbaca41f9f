package view_test

import (
	"fmt"
	"testing"

	"github.com/jackc/pgx/v5/stdlib"
	"github.com/pressly/goose/v3"

	"github.com/atelier-works/factory/internal/db"
	"github.com/atelier-works/factory/internal/db/embedded/pgtest"
	"github.com/atelier-works/factory/internal/view"
	"github.com/atelier-works/factory/migrations"
)

// rows is a database with two repositories, and the reader of what a test puts there.
type rows struct {
	view.Reader
	t *testing.T
}

const twoRepositories = "INSERT INTO repositories (id, name) VALUES (1, 'acme/app'), (2, 'acme/lib')"

func newRows(t *testing.T) rows {
	t.Helper()
	r := rows{view.Reader{DB: pgtest.Migrated(t), Memo: new(view.Memo)}, t}
	r.exec(twoRepositories)
	return r
}

func rowsOfRelease1(t *testing.T) rows {
	t.Helper()
	database := pgtest.Open(t, pgtest.URL(t))
	r := rows{view.Reader{DB: database, Memo: new(view.Memo)}, t}
	r.exec("CREATE SCHEMA IF NOT EXISTS " + db.Schema)
	conn := stdlib.OpenDBFromPool(database.Pool)
	defer conn.Close()
	must(must(goose.NewProvider(goose.DialectPostgres, conn, migrations.Files)).UpTo(t.Context(), 11))
	r.exec(twoRepositories)
	return r
}

func (r rows) upgrade() { must(0, r.DB.Migrate(r.t.Context())) }

func (r rows) exec(format string, args ...any) {
	must(r.DB.Pool.Exec(r.t.Context(), fmt.Sprintf(format, args...)))
}

// item adds one. Ids count from 1, here and below.
func (r rows) item(kind string, repo, number int, status, title string) {
	r.exec(`INSERT INTO work_items (kind, repo_id, number, cycle, status, title, body, author, url, actor, triggered_at)
		VALUES ('%s', %d, %d, 1, '%s', '%s', '', '', '', '', now())`, kind, repo, number, status, title)
}

func (r rows) request(item int, kind, summary, payload string) {
	r.exec(`INSERT INTO approval_requests (id, item_id, kind, key, digest, summary, body, payload, expires_at)
		OVERRIDING SYSTEM VALUE VALUES ((SELECT count(*) + 1 FROM approval_requests), %d, '%s', gen_random_uuid(), '', '%s', '', '%s', 'tomorrow')`, item, kind, summary, payload)
}

// run adds a run of Claude for the first flow run. The times are SQL.
func (r rows) run(item int, usd float64, started, ended string) {
	r.exec(`INSERT INTO agent_runs (item_id, budget_id, repo_id, flow_run_id, job_id, instance_id, stage, task, session_id,
			resumed, model, reserved_usd, estimated, cost_usd, started_at, ended_at)
		SELECT id, coalesce(budget_id, id), repo_id, 1, 1, '', 'review', '', '', false, 'opus', 0, false, %f, %s, %s
		FROM work_items WHERE id = %d`, usd, started, ended, item)
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// expect compares by the printed form.
func expect(t *testing.T, what string, got any, want string) {
	t.Helper()
	if text := fmt.Sprint(got); text != want {
		t.Errorf("%s:\n got %s\nwant %s", what, text, want)
	}
}

func each[T, U any](list []T, pick func(T) U) (picked []U) {
	for _, one := range list {
		picked = append(picked, pick(one))
	}
	return picked
}
