package view_test

import (
	"fmt"
	"testing"

	"github.com/atelier-works/factory/internal/config"
	"github.com/atelier-works/factory/internal/db"
	"github.com/atelier-works/factory/internal/view"
	"github.com/atelier-works/factory/internal/work"
)

func TestPagesEndWithTheLastRow(t *testing.T) {
	t.Parallel()
	r := newRows(t)
	for number := range 4 {
		r.item("issue", 1, number, "drafting", "")
	}
	for cursor, want := range map[int64]string{0: "[4 3]3", 3: "[2 1]", 1: "[]"} {
		page := must(r.Items(t.Context(), view.ItemFilter{}, view.Page{Cursor: cursor, Limit: 2}))
		expect(t, "a page", fmt.Sprint(each(page.Items, func(it view.Item) int64 { return it.ID }), page.Next), want)
		expect(t, "null in JSON", page.Items == nil, "false")
	}
	_, err := r.Item(t.Context(), 5)
	expect(t, "an unknown item is missing", db.Missing(err), "true")
}

func TestAJourneyTakesInItsFollowUps(t *testing.T) {
	t.Parallel()
	r := newRows(t)
	r.item("issue", 1, 7, "pr_open", "Greet the reader")
	r.item("pr_fix", 1, 8, "failed", "Its fix")
	r.item("issue", 2, 9, "picked", "Elsewhere")
	r.exec("UPDATE work_items SET pr_number = 8 WHERE id = 1; UPDATE work_items SET parent_id = 1, budget_id = 1 WHERE id = 2")
	r.run(1, 1, "now()", "now()")
	r.run(2, 2, "now()", "now()")
	r.fillStandings()

	everything := view.Scope{All: true}
	for _, c := range []struct {
		filter view.JourneyFilter
		want   string
	}{
		{view.JourneyFilter{Scope: everything}, "[3:$0:queued 1:$3:failed]"},
		{view.JourneyFilter{Scope: everything, States: []work.StandingState{work.StandNeedsPerson}}, "[1:$3:failed]"},
		{view.JourneyFilter{Scope: everything, Search: "gREET"}, "[1:$3:failed]"},
		{view.JourneyFilter{Scope: everything, Search: "#8"}, "[1:$3:failed]"},
		{view.JourneyFilter{Scope: view.Scope{RepoIDs: []int64{2}}}, "[3:$0:queued]"},
		{view.JourneyFilter{RepoID: 2}, "[]"},
	} {
		found := must(r.Journeys(t.Context(), c.filter, view.Page{})).Journeys
		expect(t, fmt.Sprint(c.filter), each(found, func(j view.Journey) string { return fmt.Sprintf("%d:$%v:%s", j.ID, j.CostUSD, j.Standing.Headline) }), c.want)
	}
}

func TestCostsCoverWholeDaysAndOutliveTheirItems(t *testing.T) {
	t.Parallel()
	r, cfg := newRows(t), config.Default()
	r.item("issue", 1, 1, "pr_open", "")
	since := "'" + must(r.Costs(t.Context(), cfg, 7)).Since.Format("2006-01-02 15:04Z07:00") + "'::timestamptz"
	r.run(1, 5, since+" - interval '1 second'", "now()")
	r.run(1, 0.1, since+" + interval '2 days'", "now()")
	r.run(1, 0.2, since+" + interval '3 days'", "now()")
	r.exec("DELETE FROM work_items")

	costs := must(r.Costs(t.Context(), cfg, 7))
	expect(t, "the total, today's and the days", []any{costs.TotalUSD, costs.TodayUSD, len(costs.ByDay)}, "[0.3 0 2]")
	expect(t, "by repository", each(costs.ByRepo, func(c view.Cost) string { return fmt.Sprint(c.Name, c.Runs) }), "[acme/app2]")
}

func TestARepairIsToldFromAFix(t *testing.T) {
	t.Parallel()
	r := newRows(t)
	for i, cause := range []work.Cause{work.Feedback, work.FailedCI, work.Conflict} {
		id := i + 1
		r.item("pr_fix", 1, id, "fixing", "Greet")
		r.exec("INSERT INTO follow_ups (item_id, repo_id, number, cause, head_sha, feedback_id) VALUES (%d, 1, %[1]d, '%s', '', 0)", id, cause)
		it, family := must(r.Item(t.Context(), int64(id))), must(r.Family(t.Context(), work.Item{BudgetID: int64(id)}))
		if want := cause != work.Feedback; it.Repair != want || family[0].Repair != want {
			t.Errorf("%s: the item is a repair: %t, and its journey: %t", cause, it.Repair, family[0].Repair)
		}
	}
}

func TestSearch(t *testing.T) {
	t.Parallel()
	r := newRows(t)
	r.item("issue", 1, 1, "picked", "Überweisung schlägt fehl")
	r.item("issue", 1, 2, "picked", "Export of 100% fails")
	r.item("issue", 2, 1, "picked", "Fix the C# port")
	r.fillStandings()
	for search, want := range map[string]string{
		"überweisung": "[1]", "SCHLÄGT": "[1]", "fails  export": "[2]", "export fehl": "[]",
		"%": "[2]", "_": "[]", `\`: "[]", "c#": "[3]", "100": "[2]", "2": "[2]",
		"#1": "[3 1]", "acme/lib#1": "[3]", "ACME/app#1": "[1]", "lib#1": "[3]", "acme/lib#2": "[]", "#1 port": "[3]",
		"https://github.com/acme/app/issues/2#top": "[2]",
	} {
		found := must(r.Journeys(t.Context(), view.JourneyFilter{Scope: view.Scope{All: true}, Search: search}, view.Page{})).Journeys
		expect(t, search, each(found, func(j view.Journey) int64 { return j.ID }), want)
	}
}
