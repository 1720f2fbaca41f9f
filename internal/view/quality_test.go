package view_test

import (
	"fmt"
	"testing"

	"github.com/atelier-works/factory/internal/config"
	"github.com/atelier-works/factory/internal/view"
)

func TestQualityCountsOnlyWhatIsKnown(t *testing.T) {
	t.Parallel()
	r := rowsOfRelease1(t)
	r.item("issue", 1, 1, "pr_open", "Merged before the upgrade")
	r.run(1, 3, "now()", "now()")
	r.exec("INSERT INTO pull_requests (repo_id, number, issue_item_id, title, url, state, closed_at) VALUES (1, 2, 1, '', '', 'merged', now())")
	r.upgrade()
	r.exec(`INSERT INTO pull_outcomes (repo_id, number, closed_at, merged, helped, verified, proven, model, cost_usd) VALUES
		(1, 3, now(), true, false, true, true, 'sonnet', 1), (1, 4, now(), true, true, true, false, 'sonnet', 2),
		(2, 5, now(), false, false, false, false, 'sonnet', 6),
		(1, 6, NULL, false, false, true, true, 'sonnet', 50), (1, 7, now() - interval '9 days', true, false, true, true, 'opus', 50)`)
	r.exec("DELETE FROM work_items")

	quality := must(r.Quality(t.Context(), config.Default(), 7))
	text := func(record view.Record) string {
		perMerge := "none"
		if record.PerMerge != nil {
			perMerge = fmt.Sprint(*record.PerMerge)
		}
		return fmt.Sprintf("%s %v%v%v%v %s;", record.Name, record.Merged, record.Unaided, record.Verified, record.Proven, perMerge)
	}
	expect(t, "in all", text(quality.Total), " {3 4}{1 3}{2 3}{1 3} 4;")
	expect(t, "by repository", each(quality.ByRepo, text), "[acme/app {3 3}{1 2}{2 2}{1 2} 2; acme/lib {0 1}{0 1}{0 1}{0 1} none;]")
	expect(t, "by model", each(quality.ByModel, text), "[sonnet {2 3}{1 3}{2 3}{1 3} 4.5; opus {1 1}{0 0}{0 0}{0 0} 3;]")
}

func TestARateRoundsToAllOrNoneOnlyIfItIs(t *testing.T) {
	t.Parallel()
	rates := []view.Rate{{}, {Of: 5}, {Count: 1, Of: 999}, {Count: 2, Of: 3}, {Count: 998, Of: 999}, {Count: 5, Of: 5}}
	expect(t, "the rates", each(rates, view.Rate.Percent), "[– 0% 1% 67% 99% 100%]")
}
