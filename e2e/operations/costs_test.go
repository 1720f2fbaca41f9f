package operations_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/atelier-works/factory/e2e/rig"
	"github.com/atelier-works/factory/internal/sim/agent"
	"github.com/atelier-works/factory/internal/view"
	"github.com/atelier-works/factory/internal/work"
)

func sums(costs []view.Cost) (text string) {
	for _, cost := range costs {
		text += fmt.Sprintf("%s=%v ", cost.Name, cost.CostUSD)
	}
	return text
}

func TestCostsOutliveTheirItems(t *testing.T) {
	t.Parallel()
	w := rig.New(t, rig.Options{Agent: agent.Options{CostUSD: 0.25}})
	d := w.Serve()
	rig.Contains(t, "costs at first", d.Run("costs"), "$0.00 of $50.00")
	issue := w.Label("Greet", "Say hello.")
	d.Approve(issue.Number)
	d.Await(issue.Number, work.PROpen)

	// The two runs come to lie either side of midnight.
	now := time.Now().In(w.Config.Location())
	midnight := time.Date(now.Year(), now.Month(), now.Day(), 0, 0, 0, 0, now.Location())
	const move = "UPDATE agent_runs SET started_at = '%s', model = '%s', cost_usd = cost_usd * %d, estimated = %t WHERE stage = '%s'"
	rig.SQL[int](w, fmt.Sprintf(move, midnight.Add(-time.Second).Format(time.RFC3339), "opus", 2, true, "requirements"))
	rig.SQL[int](w, fmt.Sprintf(move, midnight.Format(time.RFC3339), "sonnet", 1, false, "implement"))
	rig.SQL[int](w, "DELETE FROM work_items")

	costs := runJSON[view.Costs](d, "costs")
	today, yesterday := now.Format(time.DateOnly), now.AddDate(0, 0, -1).Format(time.DateOnly)
	rig.Equal(t, "by day", sums(costs.ByDay), today+"=0.25 "+yesterday+"=0.5 ")
	rig.Equal(t, "by repository", sums(costs.ByRepo), "acme/app=0.75 ")
	rig.Equal(t, "by stage", sums(costs.ByStage), "requirements=0.5 implement=0.25 ")
	rig.Equal(t, "by model", sums(costs.ByModel), "opus=0.5 sonnet=0.25 ")
	rig.Contains(t, "costs", d.Run("costs"), "$0.25 of $50.00", "~$0.75", "estimate", "acme/app")

	oneDay := runJSON[view.Costs](d, "costs", "--days", "1")
	rig.Equal(t, "the total of one day", oneDay.TotalUSD, 0.25)
	rig.Equal(t, "it is an estimate", oneDay.Estimated, false)
}

// BenchmarkCosts sums a month in which 100,000 items had three runs each.
func BenchmarkCosts(b *testing.B) {
	w := rig.New(b, rig.Options{})
	d := w.Serve()
	rig.SQL[int](w, "INSERT INTO repositories (id, name) SELECT -n, 'acme/repo-' || n FROM generate_series(1, 50) n")
	rig.SQL[int](w, `INSERT INTO agent_runs (
		repo_id, flow_run_id, job_id, instance_id, stage, task, session_id, resumed, model, reserved_usd, cost_usd, estimated, started_at, ended_at
	) SELECT -1 - n % 50, n, n, '', (ARRAY['requirements', 'implement', 'review'])[1 + n % 3], '', '', false, 'sonnet', 1, 0.5, false,
		now() - n * interval '8 seconds', now()
	FROM generate_series(1, 300000) n`)
	rig.SQL[int](w, "ANALYZE agent_runs")
	for b.Loop() {
		rig.Equal(b, "the total", rig.Get[view.Costs](d, "/costs").TotalUSD, 150000)
	}
}
