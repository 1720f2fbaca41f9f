// Package limits_test runs the built binary into its budgets, into outages and
// into repositories that change under it.
package limits_test

import (
	"fmt"
	"testing"

	"github.com/atelier-works/factory/e2e/rig"
	"github.com/atelier-works/factory/internal/api/client"
	"github.com/atelier-works/factory/internal/sim/github"
	"github.com/atelier-works/factory/internal/view"
	"github.com/atelier-works/factory/internal/work"
)

func TestMain(m *testing.M) { rig.Main(m) }

func labelMany(w *rig.World, n int) (issues []*github.Issue) {
	for i := range n {
		issues = append(issues, w.Label(fmt.Sprintf("Task %d", i+1), "Please do it."))
	}
	return issues
}

// awaitStop waits for an issue's item to stop, and checks why.
func awaitStop(d *rig.Daemon, number int, status work.Status, reason string) view.ItemDetail {
	d.T.Helper()
	it := d.Await(number, status)
	rig.Equal(d.T, "the reason for "+it.ReasonMessage, it.Reason, reason)
	if it.NextAction == "" {
		d.T.Errorf("the stop %s does not say what to do next", reason)
	}
	return it
}

func act(d *rig.Daemon, id int64, action string) error {
	_, err := client.Post[view.Item](d.T.Context(), d.API, fmt.Sprintf("/items/%d/%s", id, action), struct{}{})
	return err
}

func retry(d *rig.Daemon, id int64) {
	d.T.Helper()
	if err := act(d, id, "retry"); err != nil {
		d.T.Fatal(err)
	}
}

// letPausesLapse brings every pause to its end.
func letPausesLapse(w *rig.World) {
	rig.SQL[int](w, "UPDATE pauses SET until = now()")
}

// skipBackoff makes the runs that wait try again now.
func skipBackoff(w *rig.World) {
	rig.SQL[int](w, `UPDATE flow_runs SET wake_at = now()
		WHERE id IN (SELECT id FROM flow_runs WHERE state = 'open' AND job_id IS NULL FOR UPDATE SKIP LOCKED)`)
}

// saidOnce checks that an outage was announced once and withdrawn once.
func saidOnce(w *rig.World, begins, ends string) {
	w.T.Helper()
	w.AwaitMessage(ends)
	w.AwaitCount("outbox", 0)
	rig.Equal(w.T, "messages saying "+begins, len(w.Messages(begins)), 1)
	rig.Equal(w.T, "messages saying "+ends, len(w.Messages(ends)), 1)
}

func nothingWasSpoiled(w *rig.World) {
	w.T.Helper()
	rig.Equal(w.T, "items that stopped or spent an attempt", w.Count("work_items WHERE resume_status <> '' OR attempt > 1"), 0)
	rig.Equal(w.T, "steps that spent a try", w.Count("flow_steps WHERE tries > 0"), 0)
}

func costs(usd float64) func(view.Item) bool {
	return func(it view.Item) bool { return it.CostUSD >= usd }
}
