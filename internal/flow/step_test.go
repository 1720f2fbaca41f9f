package flow_test

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/atelier-works/factory/internal/db"
	"github.com/atelier-works/factory/internal/flow"
	"github.com/atelier-works/factory/internal/flow/flowtest"
	"github.com/atelier-works/factory/internal/testkit"
	"github.com/atelier-works/factory/internal/work"
)

const (
	done    = "flow_runs WHERE state = 'done'"
	failed  = "flow_runs WHERE state = 'failed'"
	waiting = "flow_runs WHERE state = 'open' AND job_id IS NULL"
)

// diary is what flows have done, in order.
type diary struct {
	mu    sync.Mutex
	lines []string
}

func (d *diary) note(line string) (times int) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.lines = append(d.lines, line)
	return len(slices.DeleteFunc(slices.Clone(d.lines), func(other string) bool { return other != line }))
}

func (d *diary) String() string {
	d.mu.Lock()
	defer d.mu.Unlock()
	return strings.Join(d.lines, " ")
}

func (d *diary) await(t *testing.T, want string) {
	t.Helper()
	testkit.Eventually(t, want, func() bool { return strings.Contains(d.String(), want) })
}

func (d *diary) expect(t *testing.T, want string) {
	t.Helper()
	if got := d.String(); got != want {
		t.Errorf("the flows did %q, want %q", got, want)
	}
}

func define(i *flowtest.Instance, name string, lane flow.Lane, run func(*flow.Run) error) {
	i.Register(flow.Definition{Name: name, Lane: lane, Run: func(r *flow.Run) (flow.Ending, error) { return nil, run(r) }})
}

func start(i *flowtest.Instance, name, key string, party int64) {
	i.Tx(func(ctx context.Context, tx *db.Tx) error {
		_, err := flow.StartWith(ctx, i.Engine, tx, flow.RunSpec{Flow: name, Key: key, Party: party}, key)
		return err
	})
}

// running starts one run of a flow on a new instance.
func running(t *testing.T, run func(*flow.Run) error) *flowtest.Instance {
	t.Helper()
	i := flowtest.New(t)
	define(i, "test", flow.Control, run)
	i.Begin()
	start(i, "test", "key", 0)
	return i
}

func TestAStepIsReplayed(t *testing.T) {
	t.Parallel()
	var d diary
	i := running(t, func(r *flow.Run) error {
		value, err := flow.Step(r, "draw", func(context.Context) (string, error) { return fmt.Sprint("nul\x00", d.note("draw")), nil })
		if err == nil && d.note(fmt.Sprintf("%q", value)) < 3 {
			return &flow.Wait{Reason: "nothing"}
		}
		return err
	})
	i.Await(1, done)
	d.expect(t, `draw "nul\x001" "nul\x001" "nul\x001"`)
}

func TestAStoredFailureReadsTheSameInEveryReplay(t *testing.T) {
	t.Parallel()
	var d diary
	seen := make(chan error, 2)
	i := running(t, func(r *flow.Run) error {
		_, err := flow.Step(r, "break", func(context.Context) (int, error) {
			return 0, fmt.Errorf("try %d broke", d.note("try"))
		}, flow.Policy{Tries: 2})
		if flow.IsWait(err) {
			return err
		}
		if seen <- err; len(seen) == 1 {
			return &flow.Wait{Reason: "a replay"}
		}
		return err
	})
	i.Await(1, failed)
	d.expect(t, "try try")
	if first, second := <-seen, <-seen; !reflect.DeepEqual(first, second) {
		t.Errorf("the failure read %#v, and then %#v", first, second)
	}
	i.Expect(1, "job_failures WHERE step = 'break' AND message = 'try 2 broke' AND stack <> '' AND job_id > 0")
}

func TestHowARunFails(t *testing.T) {
	t.Parallel()
	step := func(r *flow.Run, do func(context.Context) error) error {
		_, err := flow.Step(r, "step", func(ctx context.Context) (int, error) { return 0, do(ctx) }, flow.Policy{Tries: 1, Timeout: time.Second})
		return err
	}
	nothing := func(context.Context) error { return nil }
	i := flowtest.New(t)
	cases := map[string]func(*flow.Run) error{
		`message LIKE '%step name "step" twice'`: func(r *flow.Run) error { return errors.Join(step(r, nothing), step(r, nothing)) },
		`name = 'panic' AND stack LIKE '%TestHowARunFails%'`: func(r *flow.Run) error {
			return step(r, func(context.Context) error { panic("oh") })
		},
		`message = 'context deadline exceeded'`: func(r *flow.Run) error {
			return step(r, func(ctx context.Context) error { <-ctx.Done(); return ctx.Err() })
		},
		`name = 'hopeless'`: func(r *flow.Run) error {
			_, err := flow.Step(r, "stop", func(context.Context) (int, error) {
				return 0, work.NewStop(work.Failed, work.AtStep, "hopeless", "No.", "")
			})
			return err
		},
	}
	for name, run := range cases {
		define(i, name, flow.Control, run)
		start(i, name, name, 0)
	}
	i.Begin()
	i.Await(len(cases), failed)
	for condition := range cases {
		i.Expect(1, "job_failures WHERE "+condition)
	}
	i.Expect(1, "flow_steps WHERE name = 'stop' AND tries = 1")
}

func TestAFaultCostsNoTry(t *testing.T) {
	t.Parallel()
	var d diary
	outage := errors.New("outage")
	i := flowtest.New(t)
	i.Classify(func(_ context.Context, _ *flow.Run, err error) error {
		if errors.Is(err, outage) {
			return &flow.Wait{Reason: "the outage", Fault: true}
		}
		return err
	})
	define(i, "test", flow.Control, func(r *flow.Run) error {
		_, err := flow.Step(r, "call", func(context.Context) (int, error) {
			if d.note(fmt.Sprint(r.Waits())); r.Waits() < 2 {
				return 0, outage
			}
			return 0, nil
		}, flow.Policy{Tries: 1})
		return err
	})
	i.Begin()
	start(i, "test", "key", 0)
	i.Await(1, done)
	d.expect(t, "0 1 2")
}

func TestCommitTakesEffectOnce(t *testing.T) {
	t.Parallel()
	var d diary
	i := running(t, func(r *flow.Run) error {
		_, err := flow.Commit(r, "write", func(ctx context.Context, tx *db.Tx) (int, error) {
			try := d.note("write")
			if err := tx.SaveConfigSnapshot(ctx, fmt.Sprint("try ", try), []byte{}); err != nil || try > 1 {
				return 0, err
			}
			return 0, &flow.Wait{Reason: "a second try"}
		})
		if err == nil && d.note("after") == 1 {
			return &flow.Wait{Reason: "a replay"}
		}
		return err
	})
	i.Await(1, done)
	d.expect(t, "write write after after")
	i.Expect(1, "config_snapshots WHERE digest LIKE 'try %'")
}

func TestParallelKeepsItsLimitAndStoresEachResult(t *testing.T) {
	t.Parallel()
	var d diary
	inside, results := make(chan struct{}, 2), make(chan []int, 1)
	var pair sync.WaitGroup
	pair.Add(2)
	running(t, func(r *flow.Run) error {
		squares, err := flow.Parallel(r, "square", []int{1, 2, 3, 4, 5}, 2, func(_ context.Context, step string, n int) (int, error) {
			select {
			case inside <- struct{}{}:
				defer func() { <-inside }()
			default:
				t.Error("more than two ran at once")
			}
			if n <= 2 { // the first two have to meet
				pair.Done()
				pair.Wait()
			}
			if d.note(step) == 1 && n == 3 {
				return 0, &flow.Wait{Reason: "a replay"}
			}
			return n * n, nil
		})
		if err == nil {
			results <- squares
		}
		return err
	})
	if got := <-results; !slices.Equal(got, []int{1, 4, 9, 16, 25}) {
		t.Errorf("the results are %v", got)
	}
	slices.Sort(d.lines)
	d.expect(t, "square-1 square-2 square-3 square-3 square-4 square-5")
}

func TestParallelFailsOnlyOnceNothingWaits(t *testing.T) {
	t.Parallel()
	var d diary
	i := running(t, func(r *flow.Run) error {
		_, err := flow.Parallel(r, "part", []int{1, 2, 3}, 1, func(_ context.Context, step string, n int) (int, error) {
			if d.note(step) == 1 && n == 3 {
				return 0, &flow.Wait{Reason: "a replay"}
			}
			return 0, errors.New("broken")
		}, flow.Policy{Tries: 1})
		return err
	})
	i.Await(1, "job_failures WHERE step = 'part-1'")
	d.expect(t, "part-1 part-2 part-3 part-3")
}

func TestSleepHoldsNoWorker(t *testing.T) {
	t.Parallel()
	i := flowtest.New(t)
	define(i, "long", flow.Agent, func(r *flow.Run) error { return flow.Sleep(r, "nap", "nap", time.Hour) })
	define(i, "short", flow.Agent, func(r *flow.Run) error { return flow.Sleep(r, "nap", "nap", 200*time.Millisecond) })
	i.Begin()
	for n := range 5 {
		start(i, "long", fmt.Sprint(n), 0)
	}
	start(i, "short", "short", 0)
	i.Await(1, done+" AND ended_at >= created_at + interval '200 milliseconds'")
	i.Await(5, waiting+" AND wake_at > now() + interval '50 minutes'")
	i.Expect(0, "river_job WHERE finalized_at IS NULL")
}

// The wake-up comes while the run's own row is locked, just before the run begins to wait.
func TestAWakeUpIsNotMissed(t *testing.T) {
	t.Parallel()
	var d diary
	woken := make(chan struct{})
	i := running(t, func(r *flow.Run) error {
		if d.note("begin") == 1 {
			err := r.Tx(r.Context(), func(*db.Tx) error {
				d.note("locked")
				<-woken
				return nil
			})
			return errors.Join(err, &flow.Wait{Topic: "news", For: time.Hour})
		}
		return &flow.Wait{Topic: "news", For: time.Hour, Reason: "more"}
	})
	d.await(t, "locked")
	i.Tx(func(ctx context.Context, tx *db.Tx) error { return i.Wake(ctx, tx, "news") })
	close(woken)
	i.Await(1, waiting+" AND wait_reason = 'more'")

	i.Tx(func(ctx context.Context, tx *db.Tx) error { return i.Wake(ctx, tx, "other news") })
	if needs, err := i.DB.RunsDueOrBusy(t.Context()); err != nil || needs.Due || needs.Busy {
		t.Errorf("a wake-up that was used up, or one on another topic, ended the wait: %+v, %v", needs, err)
	}
}

func TestAResultOutlastsARestartOfTheDatabase(t *testing.T) {
	t.Parallel()
	var d diary
	i := running(t, func(r *flow.Run) error {
		_, err := flow.StepAndSave(r, "pay", func(context.Context) (int, error) { return d.note("pay"), nil },
			func(ctx context.Context, tx *db.Tx, _ int) (err error) {
				if d.note("save") == 1 {
					_, err = tx.Raw.Exec(ctx, "SELECT pg_terminate_backend(pg_backend_pid())")
				}
				return err
			})
		return err
	})
	i.Await(1, done)
	d.expect(t, "pay save save")
}
