package view_test

import (
	"fmt"
	"testing"

	"github.com/atelier-works/factory/internal/db"
	"github.com/atelier-works/factory/internal/item"
	"github.com/atelier-works/factory/internal/testkit"
	"github.com/atelier-works/factory/internal/view"
	"github.com/atelier-works/factory/internal/work"
)

// opened adds an issue and its pull request, whose number is the next. The columns and their values are SQL.
func (r rows) opened(number int, title, columns, values string) {
	r.item("issue", 2, number, "pr_open", title)
	r.exec("UPDATE work_items SET pr_number = number + 1 WHERE repo_id = 2 AND number = %d", number)
	r.exec(`INSERT INTO pull_requests (repo_id, number, issue_item_id, title, url, %s)
		SELECT repo_id, pr_number, id, title, '', %s FROM work_items WHERE repo_id = 2 AND number = %d`, columns, values, number)
}

func (r rows) fillStandings() { must(0, item.FillStandings(r.t.Context(), r.DB.Queries)) }

func (r rows) headlines(state work.StandingState) []string {
	items := must(r.Items(r.t.Context(), view.ItemFilter{Standing: state}, view.Page{})).Items
	return each(items, func(it view.Item) string { return fmt.Sprintf("%d:%s", it.ID, it.Standing.Headline) })
}

func TestWhatAnEarlierReleaseStoredGetsAStanding(t *testing.T) {
	t.Parallel()
	r := rowsOfRelease1(t)
	r.opened(1, "", "ready", "true")
	r.opened(3, "", "state", "'merged'")
	r.opened(5, "", "standing", "'Its last item stopped.'")
	r.item("pr_fix", 2, 6, "failed", "")
	r.item("issue", 1, 1, "awaiting_approval", "")
	r.request(5, "requirements", "", "{}")
	r.upgrade()
	r.fillStandings()

	expect(t, "all", r.headlines(""), "[5:awaiting approval 4:failed 3:failed 2:merged 1:ready for review]")
	expect(t, "those that need a person", r.headlines(work.StandNeedsPerson), "[4:failed 3:failed]")
	needs := must(r.Inbox(t.Context(), view.Scope{All: true})).Needs
	expect(t, "the inbox, with the stop once", each(needs, func(n view.Need) string { return fmt.Sprint(n.Sort, n.ID) }), "[pull1 retry4 decision1]")
}

func TestAStandingTakesInTwoChangesThatCommitTogether(t *testing.T) {
	t.Parallel()
	r, ctx := newRows(t), t.Context()
	r.opened(1, "", "readiness", `'{"state": "held", "mover": "factory", "blockers": [{"code": "at_work"}]}'`)
	r.item("pr_review", 2, 2, "reviewing", "")
	r.fillStandings()

	change := func(tx *db.Tx, sql string) {
		must(tx.Raw.Exec(ctx, sql))
		item.RefreshStandings(ctx, tx, 2, 2)
	}
	second := make(chan error, 1)
	must(0, r.DB.Tx(ctx, func(tx *db.Tx) error {
		change(tx, "UPDATE work_items SET status = 'reviewed' WHERE id = 2")
		// The key sorts last, so the standings are written and not yet committed.
		tx.BeforeCommit("~", func() error {
			go func() {
				second <- r.DB.Tx(ctx, func(tx *db.Tx) error {
					change(tx, `UPDATE pull_requests SET readiness = '{"state": "ready_to_merge", "unverified": true}'`)
					return nil
				})
			}()
			testkit.Eventually(t, "the second change to wait", func() bool {
				const waiting = "SELECT FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'"
				return must(r.DB.Pool.Exec(ctx, waiting)).RowsAffected() > 0
			})
			return nil
		})
		return nil
	}))
	must(0, <-second)
	expect(t, "the standings", r.headlines(""), "[2:reviewed 1:ready to merge, but unverified]")
}
