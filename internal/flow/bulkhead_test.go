package flow_test

import (
	"context"
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/atelier-works/factory/internal/flow"
	"github.com/atelier-works/factory/internal/flow/flowtest"
	"github.com/atelier-works/factory/internal/testkit"
	"github.com/atelier-works/factory/internal/work"
)

func waitsForServer(answer <-chan struct{}) func(*flow.Run) error {
	return func(r *flow.Run) error {
		defer work.WaitingFor(r.Context(), "a server")()
		select {
		case <-answer:
			return nil
		case <-r.Context().Done():
			return r.Context().Err()
		}
	}
}

func TestPartiesWhoseServersHangHoldNoWorkerThatAnotherNeeds(t *testing.T) {
	t.Parallel()
	var d diary
	i, answer := flowtest.New(t), make(chan struct{})
	define(i, "hangs", flow.Agent, waitsForServer(answer))
	define(i, "works", flow.Agent, untilInterrupted(&d))
	for n := range 12 {
		start(i, "hangs", fmt.Sprint("hangs-", n), int64(1+n%3)) // more parties than workers
	}
	i.Begin()
	i.Await(3, "(SELECT DISTINCT party FROM flow_runs WHERE started) parties")
	for n := range 3 {
		start(i, "works", fmt.Sprint("works-", n), 4)
	}
	d.await(t, "hang hang")

	// They take the places of the held workers, and no more.
	rounds := i.Rounds()
	testkit.Eventually(t, "further rounds", func() bool { return i.Rounds() > rounds+2 })
	d.expect(t, "hang hang")

	close(answer)
	i.Await(12, done)
}

func TestAStallIsRecordedUntilAStepIsDone(t *testing.T) {
	t.Parallel()
	results := make(chan error)
	i := running(t, func(r *flow.Run) error {
		_, err := flow.Step(r, "fetch", func(ctx context.Context) (int, error) {
			select {
			case err := <-results:
				return 0, err
			case <-ctx.Done():
				return 0, ctx.Err()
			}
		})
		return err
	})
	for range 4 { // more than its tries
		results <- &work.Stalled{For: "a server", Err: errors.New("too slow")}
	}
	i.Await(1, "flow_runs WHERE waits = 4 AND stalled_for = 'a server' AND stalled_since < now() - interval '3 seconds'")
	results <- nil
	i.Await(1, done+" AND stalled_since IS NULL")
}

func TestARunThatIsBackAtWorkIsNoLongerStalled(t *testing.T) {
	t.Parallel()
	var d diary
	i := running(t, func(r *flow.Run) error {
		if r.Waits() == 0 {
			return &flow.Wait{Reason: "Claude", Fault: true}
		}
		return untilInterrupted(&d)(r)
	})
	d.await(t, "hang")
	i.Expect(1, "flow_runs WHERE stalled_for = 'Claude'")
	testkit.Eventually(t, "the stall to end", func() bool {
		i.Check(i.RecordStalls(t.Context()))
		return i.Count("flow_runs WHERE stalled_since IS NULL") == 1
	})
}

func TestALaneThatNobodyServesCountsNoRounds(t *testing.T) {
	t.Parallel()
	i := flowtest.New(t)
	define(i, "stuck", flow.Agent, func(*flow.Run) error { return nil })
	define(i, "naps", flow.Control, func(r *flow.Run) error { return flow.Sleep(r, "nap", "nap", 3*time.Second) })
	start(i, "stuck", "stuck", 0)
	i.Exec("UPDATE river_job SET scheduled_at = now() + interval '1 day'")
	i.Begin()
	start(i, "naps", "naps", 0)
	i.Await(1, done)
	if rounds := i.Rounds(); rounds != 0 {
		t.Errorf("%d rounds were counted", rounds)
	}
	i.Exec("UPDATE river_job SET scheduled_at = now() WHERE state = 'available'")
	testkit.Eventually(t, "a round", func() bool { return i.Rounds() > 0 })
}

func TestAJobThatTakesLongerThanUsualIsAnOverrun(t *testing.T) {
	t.Parallel()
	i, answer := flowtest.New(t), make(chan struct{})
	i.Register(flow.Definition{Name: "poll", Lane: flow.Periodic, Usual: time.Millisecond, Run: func(r *flow.Run) (flow.Ending, error) {
		return nil, waitsForServer(answer)(r)
	}})
	i.Begin()
	start(i, "poll", "poll", 0)
	testkit.Eventually(t, "an overrun", func() bool { return len(i.Overruns()) == 1 })
	close(answer)
	testkit.Eventually(t, "its end", func() bool { return len(i.Overruns()) == 0 })
}
