package flow_test

import (
	"context"
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/atelier-works/factory/internal/db"
	"github.com/atelier-works/factory/internal/flow"
	"github.com/atelier-works/factory/internal/flow/flowtest"
)

func untilInterrupted(d *diary) func(*flow.Run) error {
	return func(r *flow.Run) error {
		_, err := flow.Step(r, "hang", func(ctx context.Context) (int, error) {
			d.note("hang")
			<-ctx.Done()
			d.note("interrupted")
			return 0, ctx.Err()
		})
		return err
	}
}

func TestOneRunIsOpenForEachKey(t *testing.T) {
	t.Parallel()
	var d diary
	i := running(t, untilInterrupted(&d))
	d.await(t, "hang")
	start(i, "test", "key", 0)
	i.Expect(1, "flow_runs")

	i.Tx(func(ctx context.Context, tx *db.Tx) error { return i.Cancel(ctx, tx, "key") })
	d.await(t, "interrupted")
	start(i, "test", "key", 0)
	d.await(t, "hang interrupted hang")
	i.Expect(1, "flow_runs WHERE state = 'cancelled'")
}

func TestStoppingHandsARunOverWithItsConfig(t *testing.T) {
	t.Parallel()
	var d diary
	first := flowtest.New(t)
	first.Config.MaxAttempts = 7
	define(first, "test", flow.Agent, untilInterrupted(&d))
	stop := first.Begin()
	start(first, "test", "key", 0)
	d.await(t, "hang")
	stop()

	second := first.Another()
	define(second, "test", flow.Agent, func(r *flow.Run) error {
		d.note(fmt.Sprint(r.Config.MaxAttempts))
		return nil
	})
	second.Begin()
	second.Await(1, done+" AND takeovers = 0")
	d.expect(t, "hang interrupted 7")
	second.Expect(0, "flow_steps WHERE tries > 0")
}

// The job is made to look like that of a dead instance while its worker is still alive.
func TestAReplacedWorkerChangesNothing(t *testing.T) {
	t.Parallel()
	var d diary
	thaw, late := make(chan struct{}), make(chan error)
	i := running(t, func(r *flow.Run) error {
		worker := d.note("worker")
		_, err := flow.Step(r, "work", func(context.Context) (int, error) {
			if worker == 1 {
				<-thaw
				late <- r.CheckLease(context.WithoutCancel(r.Context()))
			}
			return worker, nil
		})
		if worker == 1 {
			late <- r.Tx(context.WithoutCancel(r.Context()), func(*db.Tx) error { return errors.New("it was let through") })
		}
		if err != nil {
			return err
		}
		return &flow.Wait{Topic: "the end of the test", For: time.Hour}
	})
	d.await(t, "worker")
	i.Exec("UPDATE river_job SET attempted_by = '{dead}'")
	i.Await(1, waiting)
	close(thaw)
	for range 2 {
		if err := <-late; !errors.Is(err, flow.ErrFenced) {
			t.Errorf("the replaced worker got %v", err)
		}
	}
	i.Expect(1, "flow_steps WHERE result = '2'")
}

func TestTheReaperReplacesOnlyAbandonedJobs(t *testing.T) {
	t.Parallel()
	i := flowtest.New(t)
	define(i, "test", flow.Control, func(*flow.Run) error { return nil })
	i.Exec(`INSERT INTO instances (id, host, version, slots, sandbox, heartbeat_at) VALUES
		('alive', '', '', 1, '', now() + interval '1 hour'), ('silent', '', '', 1, '', now() - interval '16 seconds'),
		('predecessor', '', '', 1, '', now() + interval '1 hour')`)
	leave := func(key, holder string) {
		start(i, "test", key, 0)
		i.Exec(fmt.Sprintf(`UPDATE river_job SET state = 'running', attempted_by = '{%s}', attempted_at = now() - interval '6 seconds'
			WHERE state = 'available'`, holder))
	}
	for _, holder := range []string{"alive", "silent", "predecessor", "unknown", i.InstanceID()} {
		leave(holder, holder)
	}
	leave("jobless", "jobless")
	i.Exec("DELETE FROM river_job WHERE attempted_by = '{jobless}'")
	leave("deadly", "silent")
	i.Exec("UPDATE flow_runs SET started = true, takeovers = 9 WHERE key = 'deadly'")

	i.Check(i.Join(t.Context(), "predecessor"))
	i.Begin()
	i.Await(5, done)
	i.Await(1, "job_failures WHERE name = 'crash_loop'")
	i.Expect(1, "flow_runs WHERE state = 'open' AND key = 'alive'")
}

func TestABusyLaneDelaysNoOther(t *testing.T) {
	t.Parallel()
	var d diary
	i := flowtest.New(t)
	define(i, "agent", flow.Agent, untilInterrupted(&d))
	define(i, "control", flow.Control, func(*flow.Run) error { return nil })
	define(i, "periodic", flow.Periodic, func(*flow.Run) error { return nil })
	i.Begin()
	for n := range 4 {
		start(i, "agent", fmt.Sprint(n), 0)
	}
	d.await(t, "hang hang")
	start(i, "control", "control", 0)
	start(i, "periodic", "periodic", 0)
	i.Await(2, done)
	d.expect(t, "hang hang")
}

func TestLaterStagesGoFirstAndPartiesTakeTurns(t *testing.T) {
	t.Parallel()
	var blocker, d diary
	i := flowtest.New(t)
	note := func(r *flow.Run) (flow.Ending, error) {
		key, err := flow.Input[string](r)
		d.note(key)
		return nil, err
	}
	i.Register(flow.Definition{Name: "early", Lane: flow.Agent, Priority: 4, Run: note})
	i.Register(flow.Definition{Name: "late", Lane: flow.Agent, Priority: 2, Run: note})
	define(i, "block", flow.Agent, untilInterrupted(&blocker))
	i.Begin()
	start(i, "block", "for good", 0) // leaves one worker, so that the order shows
	start(i, "block", "for now", 0)
	blocker.await(t, "hang hang")

	for _, key := range []string{"a1", "a2", "a3", "b1", "b2", "c1"} {
		start(i, "early", key, int64(key[0]))
	}
	start(i, "late", "late", 'a')
	i.Tx(func(ctx context.Context, tx *db.Tx) error { return i.Cancel(ctx, tx, "for now") })
	i.Await(7, done)
	d.expect(t, "late a1 b1 c1 a2 b2 a3")
}

func TestASuccessorKeepsTheAgentsUnlessItDiesToo(t *testing.T) {
	t.Parallel()
	var d diary
	successor := flowtest.New(t)
	peer := successor.Another()
	define(successor, "test", flow.Agent, func(*flow.Run) error { return nil })
	define(peer, "test", flow.Agent, func(r *flow.Run) error {
		key, err := flow.Input[string](r)
		d.note(key)
		return err
	})
	start(successor, "test", "inherited", 0)
	successor.Exec("UPDATE river_job SET state = 'running', attempted_by = '{predecessor}'")
	successor.Check(successor.Join(t.Context(), "predecessor"))
	ofSuccessor := fmt.Sprintf("WHERE id = '%s'", successor.InstanceID())
	successor.Exec("UPDATE instances SET heartbeat_at = now() + interval '1 hour' " + ofSuccessor)

	peer.Begin()
	start(peer, "test", "later", 0)
	d.await(t, "later")
	d.expect(t, "later")
	successor.Exec("UPDATE instances SET heartbeat_at = now() - interval '1 minute' " + ofSuccessor)
	d.await(t, "later inherited")
}
