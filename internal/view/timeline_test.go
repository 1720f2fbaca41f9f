package view_test

import (
	"fmt"
	"testing"
)

func minute(n int) string { return fmt.Sprintf("'2030-01-01 10:%02d'", n) }

// reviewing adds an item with two events, and the steps of its flow run as SQL: name, start, end.
func (r rows) reviewing(steps string) {
	r.item("pr_review", 1, 1, "reviewing", "")
	r.exec(`INSERT INTO work_item_events (item_id, from_status, to_status, message, actor, at)
		VALUES (1, '', 'reviewing', 'first', '', %s), (1, '', '', 'second', '', %s)`, minute(1), minute(20))
	r.exec("INSERT INTO flow_runs (flow, key, item_id, input, lane, party, job_id) VALUES ('review', '', 1, '', 'agent', 1, 1)")
	r.exec("INSERT INTO flow_steps (run_id, name, started_at, ended_at) SELECT 1, n, s::timestamptz, e::timestamptz FROM (VALUES %s) v (n, s, e)", steps)
}

func (r rows) timeline() (lines []string) {
	for _, phase := range must(r.Timeline(r.t.Context(), must(r.ItemDetail(r.t.Context(), 1)))) {
		lines = append(lines, phase.Message+":")
		for _, step := range phase.Steps {
			lines = append(lines, fmt.Sprintf("%s=%v/%v", step.Name, step.CostUSD, step.EndedAt != nil))
		}
	}
	return lines
}

func TestARunIsChargedToItsOwnStepAmongParallelOnes(t *testing.T) {
	t.Parallel()
	r := newRows(t)
	r.reviewing(fmt.Sprintf("('read-1', %s, %s), ('read-2', %s, %s)", minute(0), minute(10), minute(2), minute(9)))
	r.run(1, 1, minute(3), minute(8))
	r.run(1, 2, minute(3), minute(8))
	r.run(1, 4, minute(21), minute(22)) // cut short, and then resumed
	r.run(1, 8, minute(23), "NULL")
	r.exec("UPDATE agent_runs SET step = 'read-' || least(id, 3)")
	expect(t, "the timeline", r.timeline(), "[first: read-1=1/true read-2=2/true second: read-3=12/false]")
}

func TestTheRunsOfRelease1KeepTheirSteps(t *testing.T) {
	t.Parallel()
	r := rowsOfRelease1(t)
	r.reviewing(fmt.Sprintf("('pull', %s, %s), ('read-1', %[2]s, %s)", minute(1), minute(2), minute(9)))
	r.run(1, 1, minute(3), minute(8))
	r.run(1, 2, minute(21), minute(22))
	r.upgrade()
	expect(t, "the timeline", r.timeline(), "[first: pull=0/true read-1=1/true second: review=2/true]")
}
