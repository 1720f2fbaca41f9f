package progress

import (
	"testing"

	"github.com/atelier-works/factory/internal/db"
	"github.com/atelier-works/factory/internal/db/embedded/pgtest"
	"github.com/atelier-works/factory/internal/post"
	"github.com/atelier-works/factory/internal/work"
)

func TestOnlyMereProgressWaitsForTheLongGap(t *testing.T) {
	ctx := t.Context()
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	database := pgtest.Migrated(t)
	exec := func(sql string, args ...any) {
		t.Helper()
		_, err := database.Pool.Exec(ctx, sql, args...)
		check(err)
	}
	exec("INSERT INTO repositories (id, name, config_name) VALUES (1, 'acme/app', 'acme/app')")
	exec(`INSERT INTO work_items (kind, repo_id, number, cycle, status, title, body, author, url, actor, triggered_at)
		VALUES ('issue', 1, 1, 1, 'drafting', '', '', '', '', '', now())`)
	exec(`INSERT INTO item_standings (item_id, standing) VALUES (1, '{"state": "working"}')`)

	working, waiting := work.Standing{State: work.StandWorking}, work.Standing{State: work.StandWaiting}
	ready, paused := work.Standing{State: work.StandReady}, work.Standing{State: work.StandWaiting, Next: "Give it back."}
	for _, c := range []struct {
		shown, now work.Standing
		due        int
	}{
		{working, waiting, 0}, {working, ready, 1}, {working, paused, 1}, {ready, waiting, 1}, {paused, working, 1},
		{work.Standing{State: work.StandNeedsDecision}, working, 1}, {work.Standing{State: work.StandNeedsPerson}, working, 1},
	} {
		check(database.Tx(ctx, func(tx *db.Tx) error {
			return saveShown(ctx, tx, update{ItemID: 1, Standing: c.shown}, post.StatusComment{ID: 1})
		}))
		exec("UPDATE item_standings SET standing = $1", c.now)
		exec("UPDATE status_comments SET written_at = now() - interval '6 seconds'")
		due, err := database.OutdatedStatusComments(ctx, progressGap, resultGap)
		check(err)
		if len(due) != c.due {
			t.Errorf("from %+v to %+v, %d comments are due", c.shown, c.now, len(due))
		}
	}
}
