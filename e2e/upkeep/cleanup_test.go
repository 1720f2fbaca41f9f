package upkeep_test

import (
	"fmt"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/atelier-works/factory/e2e/rig"
	"github.com/atelier-works/factory/internal/sim/agent"
	"github.com/atelier-works/factory/internal/testkit"
	"github.com/atelier-works/factory/internal/view"
	"github.com/atelier-works/factory/internal/work"
)

func TestCleanupKeepsActiveWorkCyclesAndCosts(t *testing.T) {
	t.Parallel()
	w := rig.New(t, rig.Options{Agent: agent.Options{CostUSD: 0.25}})
	d := w.Serve()
	old, active := w.Label("Long over", "Please."), w.Label("Still waiting", "Please.")
	d.AwaitDraft(old.Number, 1)
	waiting := d.AwaitDraft(active.Number, 1)
	d.Run("cancel", w.Ref(old.Number))
	rig.SQL[int](w, "UPDATE work_items SET updated_at = now() - interval '100 days'")
	rig.SQL[int](w, "UPDATE agent_runs SET ended_at = now() - interval '100 days'")
	stopped := rig.SQL[int64](w, `
		INSERT INTO work_items (kind, repo_id, number, cycle, status, title, body, author, url, actor, triggered_at, updated_at)
		SELECT 'issue', id, 90, 1, 'failed', '', '', '', '', '', now(), now() - interval '40 days' FROM repositories RETURNING id`)[0]
	inState := func(path string) string { return filepath.Join(d.StateDir, path) }
	touch(t, inState(fmt.Sprintf("workspaces/item-%d/home/file", stopped)))
	touch(t, inState("cache/999999/file"))
	touch(t, inState("git/mirrors/999999.git/HEAD"))
	costs := d.Run("costs", "--json")
	rig.Contains(t, "costs", costs, "0.5")

	runSchedule(d, "cleanup")
	testkit.Eventually(t, "the files to be tidied", func() bool { return slices.Contains(names(t, d.StateDir), "tidied") })
	rig.Equal(t, "the old issue's items", len(d.Items(work.Issue, old.Number)), 0)
	rig.Equal(t, "the stopped item", d.Item(stopped).Status, work.Failed)
	rig.Equal(t, "costs", d.Run("costs", "--json"), costs)
	rig.Equal(t, "items with transcripts", fmt.Sprint(rig.SQL[int64](w,
		"SELECT DISTINCT coalesce(a.item_id, 0) FROM transcript_entries t JOIN agent_runs a ON a.id = t.run_id")), fmt.Sprint([]int64{waiting.ID}))
	repo := rig.SQL[int64](w, "SELECT id FROM repositories")[0]
	testkit.Eventually(t, "only the waiting item to have a workspace", func() bool {
		return fmt.Sprint(names(t, inState("workspaces"))) == fmt.Sprintf("[item-%d]", waiting.ID)
	})
	rig.Equal(t, "caches", fmt.Sprint(names(t, inState("cache"))), fmt.Sprintf("[%d]", repo))
	rig.Equal(t, "mirrors", fmt.Sprint(names(t, inState("git/mirrors"))), fmt.Sprintf("[%d.git]", repo))

	d.Approve(active.Number)
	d.Await(active.Number, work.PROpen)
	old.Label(w.Maintainer, w.Config.TriggerLabel)
	rig.Equal(t, "the next cycle", d.AwaitDraft(old.Number, 1).Cycle, 2)
	rig.Contains(t, "an audit of the only repository", d.Run("audit"), "File it with `factory approve")
}

// BenchmarkPickupDuringCleanup compares the time from a label to its item, with
// a poll each second, before and during the cleanup of 100,000 old items.
func BenchmarkPickupDuringCleanup(b *testing.B) {
	const oldItems = 100_000
	w := rig.New(b, rig.Options{})
	d := w.Serve()
	pickup := func() time.Duration {
		// Each label comes at the same point of the poll's second.
		time.Sleep(time.Until(time.Now().Truncate(time.Second).Add(3 * time.Second / 2)))
		began, issue := time.Now(), w.Label("Greet the reader", "Say hello.")
		d.AwaitItem(work.Issue, issue.Number, "claimed", func(view.Item) bool { return true })
		return time.Since(began)
	}
	pickup()
	for b.Loop() {
		addOldItems(w, oldItems)
		var idle, during []time.Duration
		for range 5 {
			idle = append(idle, pickup())
		}
		began := time.Now()
		d.Run("schedules", "run", "cleanup")
		for len(during) == 0 || w.Count("flow_runs WHERE flow = 'cleanup'") > 0 {
			during = append(during, pickup())
		}
		b.ReportMetric(time.Since(began).Seconds(), "s/cleanup")
		for name, times := range map[string][]time.Duration{"idle": idle, "during": during} {
			slices.Sort(times)
			b.ReportMetric(float64(times[len(times)/2].Milliseconds()), "median-ms/pickup-"+name)
			b.ReportMetric(float64(slices.Max(times).Milliseconds()), "max-ms/pickup-"+name)
		}
		rig.Equal(b, "old items left", w.Count("work_items WHERE NOT active"), 0)
	}
}

// addOldItems gives each item a timeline, a flow with a step, and a run with a transcript.
func addOldItems(w *rig.World, count int) {
	rig.SQL[int](w, fmt.Sprintf(`
		WITH old AS (SELECT now() - interval '100 days' AS at), items AS (
			INSERT INTO work_items (kind, repo_id, number, cycle, status, title, body, author, url, actor, triggered_at, updated_at)
			SELECT 'issue', r.id, 1000000 + n, 1, 'cancelled', 'Old', 'Old', '', '', '', at, at
			FROM repositories r, old, generate_series(1, %d) n RETURNING id, repo_id
		), events AS (
			INSERT INTO work_item_events (item_id, from_status, to_status, message, actor, at)
			SELECT id, '', '', 'Old', '', at FROM items, old, generate_series(1, 3)
		), flows AS (
			INSERT INTO flow_runs (flow, key, item_id, input, state, lane, party, ended_at)
			SELECT 'requirements', 'item-' || id, id, '', 'done', 'agent', 0, at FROM items, old RETURNING id
		), steps AS (
			INSERT INTO flow_steps (run_id, name, result) SELECT id, 'draft', '{}' FROM flows
		), runs AS (
			INSERT INTO agent_runs (
				item_id, repo_id, flow_run_id, job_id, instance_id, stage, task, session_id, resumed, model,
				outcome, reply, reserved_usd, estimated, started_at, ended_at
			) SELECT id, repo_id, 0, 0, '', 'requirements', '', '', false, 'opus', 'done', '{}', 0, false, at, at FROM items, old RETURNING id
		) INSERT INTO transcript_entries (run_id, kind, summary, text) SELECT id, 'text', '', 'Old' FROM runs, generate_series(1, 3)`, count))
	rig.SQL[int](w, "ANALYZE")
}
