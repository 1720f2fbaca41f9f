package flow_test

import (
	"context"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/atelier-works/factory/internal/db"
	"github.com/atelier-works/factory/internal/flow"
	"github.com/atelier-works/factory/internal/flow/flowtest"
)

// The queries GiveRunJob, AbandonedRuns and RetireJob use River's own table, which is
// no part of its API. If a test here fails after an upgrade of River, read them again.

func TestRiverHasTheColumnsThatSqlcIsToldOf(t *testing.T) {
	t.Parallel()
	i := flowtest.New(t)
	declared, err := os.ReadFile("../db/river_job.sql")
	i.Check(err)
	i.Exec(strings.Replace(string(declared), "TABLE river_job", "TABLE declared", 1))
	// The state is an enum, which the queries read as text.
	columns := func(table string) string {
		return `SELECT attname, CASE typtype WHEN 'e' THEN 'text' ELSE typname END, attnotnull
			FROM pg_attribute JOIN pg_type t ON t.oid = atttypid WHERE attnum > 0 AND attrelid = '` + table + `'::regclass`
	}
	var changed string
	i.Check(i.DB.Pool.QueryRow(t.Context(), fmt.Sprintf(
		"SELECT coalesce(string_agg(attname, ', '), '') FROM (%s EXCEPT %s) c", columns("declared"), columns("river_job"))).Scan(&changed))
	if changed != "" {
		t.Errorf("River has dropped or changed these columns: %s", changed)
	}
}

// AbandonedRuns takes a job in any state but available and running for one that nobody will finish.
func TestRiverHasNoNewState(t *testing.T) {
	t.Parallel()
	i := flowtest.New(t)
	var states string
	i.Check(i.DB.Pool.QueryRow(t.Context(), `SELECT string_agg(enumlabel, ' ' ORDER BY enumlabel)
		FROM pg_enum JOIN pg_attribute ON atttypid = enumtypid WHERE attrelid = 'river_job'::regclass AND attname = 'state'`).Scan(&states))
	if want := "available cancelled completed discarded pending retryable running scheduled"; states != want {
		t.Errorf("River's states are %q, want %q", states, want)
	}
}

// GiveRunJob writes a run's turn as a time in 1970.
func TestRiverTakesJobsByPriorityAndThenByScheduledAt(t *testing.T) {
	t.Parallel()
	var blocker, d diary
	i := flowtest.New(t)
	define(i, "block", flow.Agent, untilInterrupted(&blocker))
	define(i, "note", flow.Agent, func(r *flow.Run) error {
		key, err := flow.Input[string](r)
		d.note(key)
		return err
	})
	start(i, "block", "block", 0) // leaves one worker, so that the order shows
	i.Begin()
	blocker.await(t, "hang")
	i.Tx(func(ctx context.Context, tx *db.Tx) error {
		for _, job := range []struct{ priority, turn int }{{2, 0}, {1, 3}, {1, 1}, {1, 2}} {
			key := fmt.Sprint(job.turn)
			_, err := flow.StartWith(ctx, i.Engine, tx, flow.RunSpec{Flow: "note", Key: key}, key)
			i.Check(err)
			_, err = tx.Raw.Exec(ctx, "UPDATE river_job SET priority = $1, scheduled_at = to_timestamp($2) "+
				"WHERE id = (SELECT job_id FROM flow_runs WHERE key = $3)", job.priority, job.turn, key)
			i.Check(err)
		}
		return nil
	})
	i.Await(4, done)
	d.expect(t, "1 2 3 0")
}

// AbandonedRuns reads from a job whether it is queued, and which instance has had it since when.
func TestRiverRecordsWhoHasAJob(t *testing.T) {
	t.Parallel()
	var d diary
	i := flowtest.New(t)
	define(i, "test", flow.Control, untilInterrupted(&d))
	start(i, "test", "key", 0)
	i.Expect(1, "river_job WHERE state = 'available' AND queue = 'control' AND finalized_at IS NULL")
	i.Exec("UPDATE river_job SET attempted_by = '{earlier}'")

	i.Begin()
	d.await(t, "hang")
	i.Expect(1, fmt.Sprintf(`river_job j JOIN flow_runs r ON r.job_id = j.id
		WHERE j.state = 'running' AND finalized_at IS NULL AND attempted_by = '{earlier,%s}'
		AND attempted_at BETWEEN r.created_at AND now() AND takeovers = 0`, i.InstanceID()))
}

// RetireJob ends a job behind the back of a worker that may yet return.
func TestRiverLeavesARetiredJobCancelled(t *testing.T) {
	t.Parallel()
	var d diary
	i := flowtest.New(t)
	define(i, "test", flow.Control, untilInterrupted(&d))
	start(i, "test", "key", 0)
	stop := i.Begin()
	d.await(t, "hang")

	var job int64
	i.Check(i.DB.Pool.QueryRow(t.Context(), "SELECT job_id FROM flow_runs").Scan(&job))
	i.Check(i.DB.RetireJob(t.Context(), job))
	stop() // by now the worker has returned, and River has recorded that
	i.Expect(1, fmt.Sprint("river_job WHERE state = 'cancelled' AND finalized_at IS NOT NULL AND id = ", job))
}
