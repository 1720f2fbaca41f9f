package schedule_test

import (
	"context"
	"errors"
	"sync/atomic"
	"testing"

	"github.com/atelier-works/factory/internal/config"
	"github.com/atelier-works/factory/internal/fault"
	"github.com/atelier-works/factory/internal/flow"
	"github.com/atelier-works/factory/internal/flow/flowtest"
	"github.com/atelier-works/factory/internal/gitwt"
	"github.com/atelier-works/factory/internal/notify"
	"github.com/atelier-works/factory/internal/pause"
	"github.com/atelier-works/factory/internal/schedule"
	"github.com/atelier-works/factory/internal/testkit"
)

const (
	everySecond = "* * * * * *"
	leapDay     = "0 0 9 29 2 *"
)

type fixture struct {
	*flowtest.Instance
	scheduler *schedule.Scheduler
	t         *testing.T
}

// newFixture gives the schedule "backup" a job, and turns the others off.
func newFixture(t *testing.T, i *flowtest.Instance, cron string, job schedule.Job) fixture {
	t.Helper()
	notifier := notify.New(i.DB, i.Engine, i.Current, i.Log)
	faults := &fault.Classifier{DB: i.DB, Engine: i.Engine, Notifier: notifier, Pauses: pause.New(i.DB, i.Engine, notifier)}
	f := fixture{Instance: i, t: t, scheduler: schedule.New(i.DB, i.Engine, notifier, faults, i.Log)}
	f.scheduler.Register("backup", job)
	i.Config.Schedules = config.Schedules{}
	var err error
	i.Config.Schedules.Backup, err = config.ParseCron(cron)
	i.Check(err)
	i.Check(f.scheduler.Apply(t.Context(), i.Config))
	return f
}

func (f fixture) serve() {
	f.Begin()
	ctx, stopped := f.t.Context(), make(chan struct{})
	go func() { f.scheduler.Serve(ctx); close(stopped) }()
	f.t.Cleanup(func() { <-stopped })
}

func (f fixture) runOnce() {
	f.t.Helper()
	started, err := f.scheduler.RunNow(f.t.Context(), "backup")
	if err != nil || !started {
		f.t.Fatalf("RunNow: %v, %v", started, err)
	}
	f.Await(0, "flow_runs")
}

func TestATickIsSkippedWhileTheLastOneRuns(t *testing.T) {
	t.Parallel()
	var runs atomic.Int64
	f := newFixture(t, flowtest.New(t), everySecond, func(r *flow.Run) error {
		runs.Add(1)
		<-r.Context().Done()
		return context.Cause(r.Context())
	})
	f.serve()
	f.Await(1, "schedules, flow_runs WHERE started AND next_run_at > created_at + interval '2 seconds'")
	testkit.Eventually(t, "the job", func() bool { return runs.Load() > 0 })
	if started, err := f.scheduler.RunNow(t.Context(), "backup"); started || err != nil || runs.Load() != 1 {
		t.Errorf("%d runs, and RunNow gave %v, %v", runs.Load(), started, err)
	}
}

func TestMissedTicksCollapseIntoOneAcrossInstances(t *testing.T) {
	t.Parallel()
	var runs atomic.Int64
	job := func(*flow.Run) error { runs.Add(1); return nil }
	first := newFixture(t, flowtest.New(t), leapDay, job)
	first.Exec("UPDATE schedules SET next_run_at = now() - interval '20 years' WHERE name = 'backup'")
	second := newFixture(t, first.Another(), leapDay, job) // a start must not forget the missed tick
	first.serve()
	second.serve()
	first.Await(1, "schedules WHERE last_run_at IS NOT NULL AND next_run_at > now()")
	first.Await(0, "flow_runs")
	if runs.Load() != 1 {
		t.Errorf("it ran %d times", runs.Load())
	}
}

func TestOnlyAScheduleThatWouldMissSeveralTicksIsPlannedAnew(t *testing.T) {
	t.Parallel()
	f := newFixture(t, flowtest.New(t), "0 0 0 1 1 *", nil)
	f.serve()
	for ahead, want := range map[string]string{"1 year": ">", "2 years": "<"} {
		f.Exec("UPDATE schedules SET next_run_at = date_trunc('year', now(), timezone) + interval '364 days' + interval '" + ahead + "' WHERE name = 'backup'")
		rounds := f.scheduler.Rounds()
		testkit.Eventually(t, "a whole round", func() bool { return f.scheduler.Rounds() > rounds+1 })
		f.Expect(1, "schedules WHERE next_run_at "+want+" date_trunc('year', now(), timezone) + interval '400 days'")
	}
}

func TestTimesAreInTheConfiguredZone(t *testing.T) {
	t.Parallel()
	f := newFixture(t, flowtest.New(t), "0 30 9 * * *", nil)
	for _, name := range []string{"Asia/Tokyo", "America/St_Johns"} {
		zone, err := config.ParseZone(name)
		f.Check(err)
		f.Config.Timezone = zone
		f.Check(f.scheduler.Apply(t.Context(), f.Config))
		f.Expect(1, "schedules WHERE (next_run_at AT TIME ZONE '"+name+"')::time = '09:30' AND next_run_at < now() + interval '25 hours'")
	}
	f.Expect(1, "schedules WHERE next_run_at IS NOT NULL")
}

func TestFailuresAreRecordedAndToldOncePerOutage(t *testing.T) {
	t.Parallel()
	results := make(chan error, 1)
	f := newFixture(t, flowtest.New(t), "off", func(*flow.Run) error { return <-results })
	f.Begin()
	tick := func(errs ...error) {
		for _, err := range errs {
			results <- err
			f.runOnce()
		}
	}
	broken := errors.New("the tape is torn")
	tick(broken, broken, broken)
	f.Expect(1, "job_failures WHERE flow = 'backup' AND message = 'the tape is torn' AND count = 3")
	f.Expect(1, "schedules WHERE last_error = 'the tape is torn'")
	f.Expect(1, "notices WHERE code = 'schedule_failed' AND cleared_at IS NULL")
	tick(nil)
	f.Expect(0, "notices WHERE cleared_at IS NULL")
	tick(broken, nil)
	f.Expect(2, "notices")

	// GitHub's outage has its own notice, and one bad tick is not yet an outage.
	tick(gitwt.ErrUnavailable)
	f.Expect(2, "notices")
	tick(gitwt.ErrUnavailable, gitwt.ErrUnavailable)
	f.Expect(1, "notices WHERE code = 'github_down'")
	f.Expect(3, "notices")
}
