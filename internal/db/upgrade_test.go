package db_test

import (
	"fmt"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/pressly/goose/v3"

	"github.com/atelier-works/factory/internal/db"
	"github.com/atelier-works/factory/internal/db/embedded/pgtest"
	"github.com/atelier-works/factory/migrations"
)

// oldDatabase begins with the schema of release 1, and one repository.
type oldDatabase struct {
	*db.DB
	t *testing.T
}

func newOldDatabase(t *testing.T) oldDatabase {
	t.Helper()
	const release1 = 11
	d := oldDatabase{pgtest.Open(t, pgtest.URL(t)), t}
	d.exec("CREATE SCHEMA " + db.Schema)
	provider, err := goose.NewProvider(goose.DialectPostgres, stdlib.OpenDBFromPool(d.Pool), migrations.Files)
	d.check(err)
	_, err = provider.UpTo(t.Context(), release1)
	d.check(err)
	d.exec("INSERT INTO repositories (id, name) VALUES (1, 'acme/app')")
	return d
}

func (d oldDatabase) check(err error) {
	d.t.Helper()
	if err != nil {
		d.t.Fatal(err)
	}
}

func (d oldDatabase) exec(statement string, args ...any) {
	d.t.Helper()
	_, err := d.Pool.Exec(d.t.Context(), statement, args...)
	d.check(err)
}

func (d oldDatabase) addItem(number int, status, resumeStatus string) {
	d.t.Helper()
	d.exec(`INSERT INTO work_items (kind, repo_id, number, cycle, status, resume_status, title, body, author, url, actor, triggered_at)
		VALUES ('issue', 1, $1, 1, $2, $3, '', '', '', '', '', now())`, number, status, resumeStatus)
}

func (d oldDatabase) addApproval(itemID int, kind string) {
	d.t.Helper()
	d.exec(`INSERT INTO approval_requests (item_id, kind, key, digest, summary, body, payload, expires_at)
		VALUES ($1, $2, gen_random_uuid(), '', '', '', '{}', now())`, itemID, kind)
}

func (d oldDatabase) expect(query, want string) {
	d.t.Helper()
	rows, _ := d.Pool.Query(d.t.Context(), query) // CollectRows reports its error
	if got, err := pgx.CollectRows(rows, pgx.RowTo[string]); err != nil || fmt.Sprint(got) != want {
		d.t.Errorf("%s gave %v, %v; want %s", query, got, err, want)
	}
}

func TestOldNumbersKeepTheirMeaningAndAreNotGivenAgain(t *testing.T) {
	t.Parallel()
	d := newOldDatabase(t)
	d.addItem(1, "picked", "")
	d.addItem(2, "picked", "")
	for range 3 {
		d.addApproval(1, "requirements")
	}

	d.check(d.Migrate(t.Context()))
	d.addItem(3, "picked", "")
	for i, itemID := range []int64{2, 4, 4} {
		_, err := d.InsertApproval(t.Context(), db.InsertApprovalParams{ItemID: itemID, Key: fmt.Sprint(i), Payload: []byte("{}")})
		d.check(err)
	}
	d.expect("SELECT id || ' of ' || item_id FROM approval_requests ORDER BY id", "[1 of 1 2 of 1 3 of 1 4 of 4 5 of 2 6 of 4]")
}

func TestAnOldItemIsAtTheStepThatItHadReached(t *testing.T) {
	t.Parallel()
	items := []struct {
		status, resumeStatus string
		requests             []string
		want                 string
	}{
		{"requirements_generating", "", []string{"requirements", "change"}, "requirements"},
		{"awaiting_approval", "", []string{"requirements", "change", "requirements"}, "requirements"},
		{"expired", "awaiting_approval", []string{"requirements"}, "requirements"},
		{"failed", "requirements_generating", nil, "requirements"},
		{"implementing", "", nil, "implement"},
		{"needs_human", "implementing", []string{"requirements"}, "implement"},
		{"awaiting_approval", "", []string{"requirements", "change"}, "implement"},
		{"expired", "awaiting_approval", []string{"requirements", "change"}, "implement"},
	}
	d := newOldDatabase(t)
	for i, it := range items {
		d.addItem(i+1, it.status, it.resumeStatus)
		for _, kind := range it.requests {
			d.addApproval(i+1, kind)
		}
	}

	d.check(d.Migrate(t.Context()))
	for i, it := range items {
		if course, err := d.GetCourse(t.Context(), int64(i+1)); err != nil || course.Current() != it.want {
			t.Errorf("%v is at %q (%v)", it, course.Current(), err)
		}
		d.expect(fmt.Sprint("SELECT step FROM work_items WHERE id = ", i+1), "["+it.want+"]")
	}
}

func TestHelpThatAnOldPullRequestHadIsRememberedAtItsMerge(t *testing.T) {
	t.Parallel()
	followUps := []struct {
		cause      string
		feedbackID int
	}{{"feedback", 7}, {"new_commits", 0}, {"feedback", 0}, {"own_push", 0}}
	d := newOldDatabase(t)
	for i, f := range followUps {
		d.addItem(i+1, "pr_open", "")
		d.exec("INSERT INTO pull_requests (repo_id, number, issue_item_id, title, url) VALUES (1, $1::int, $1::int, '', '')", i+1)
		d.exec("INSERT INTO follow_ups VALUES ($1::int, 1, $1::int, $2, '', $3)", i+1, f.cause, f.feedbackID)
	}

	d.check(d.Migrate(t.Context()))
	for i := range followUps {
		d.check(d.SavePullOutcome(t.Context(), db.SavePullOutcomeParams{ItemID: int64(i + 1), Number: i + 1, Merged: true}))
	}
	d.expect("SELECT helped::text FROM pull_outcomes ORDER BY number", "[true true false false]")
}
