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

func TestOldNumbersKeepTheirMeaningAndAreNotGivenAgain(t *testing.T) {
	t.Parallel()
	const release1 = 11
	ctx, database := t.Context(), open(t, pgtest.URL(t))
	check := func(_ any, err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	addItem := func(number int) {
		check(database.Pool.Exec(ctx, `INSERT INTO work_items (kind, number, cycle, status, title, body, author, url, actor, triggered_at)
			VALUES ('issue', $1, 1, 'picked', '', '', '', '', '', now())`, number))
	}
	check(database.Pool.Exec(ctx, "CREATE SCHEMA "+db.Schema))
	old, err := goose.NewProvider(goose.DialectPostgres, stdlib.OpenDBFromPool(database.Pool), migrations.Files)
	check(old, err)
	check(old.UpTo(ctx, release1))
	addItem(1)
	addItem(2)
	check(database.Pool.Exec(ctx, `INSERT INTO approval_requests (item_id, kind, key, digest, summary, body, payload, expires_at)
		SELECT 1, 'requirements', n, '', '', '', '{}', now() FROM generate_series(1, 3) n`))

	check(nil, database.Migrate(ctx))
	addItem(3)
	for i, itemID := range []int64{2, 4, 4} {
		check(database.InsertApproval(ctx, db.InsertApprovalParams{ItemID: itemID, Key: fmt.Sprint(i), Payload: []byte("{}")}))
	}
	rows, _ := database.Pool.Query(ctx, "SELECT id || ' of ' || item_id FROM approval_requests ORDER BY id")
	got, err := pgx.CollectRows(rows, pgx.RowTo[string])
	if want := "[1 of 1 2 of 1 3 of 1 4 of 4 5 of 2 6 of 4]"; err != nil || fmt.Sprint(got) != want {
		t.Errorf("the approvals are %v, %v; want %s", got, err, want)
	}
}
