// Package schedule fires the periodic jobs. A schedule's next time is a row,
// advanced in the transaction that starts the job, so each tick fires once
// however many instances there are.
package schedule

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"sync/atomic"
	"time"

	"github.com/atelier-works/factory/internal/config"
	"github.com/atelier-works/factory/internal/db"
	"github.com/atelier-works/factory/internal/fault"
	"github.com/atelier-works/factory/internal/flow"
	"github.com/atelier-works/factory/internal/notify"
	"github.com/atelier-works/factory/internal/work"
)

// Job is one tick's work. It is not retried: the next tick is the retry.
type Job func(r *flow.Run) error

// Scheduler starts jobs at their times.
type Scheduler struct {
	db       *db.DB
	engine   *flow.Engine
	notifier *notify.Notifier
	faults   *fault.Classifier
	log      *slog.Logger
	names    []string
	chores   atomic.Pointer[map[string]config.Chore] // by name
	rounds   atomic.Int64
}

// New returns a Scheduler with no jobs.
func New(database *db.DB, engine *flow.Engine, notifier *notify.Notifier, faults *fault.Classifier, log *slog.Logger) *Scheduler {
	s := &Scheduler{db: database, engine: engine, notifier: notifier, faults: faults, log: log}
	s.chores.Store(&map[string]config.Chore{})
	return s
}

// Register gives the schedule of that name its job.
func (s *Scheduler) Register(name string, job Job) {
	s.names = append(s.names, name)
	s.engine.Register(flow.Definition{
		Name: name, Lane: flow.Periodic, Transient: true, Usual: usual(name),
		Run:    func(r *flow.Run) (flow.Ending, error) { return s.tick(r, name, job) },
		Failed: func(_ *flow.Run, failure *flow.Failure) flow.Ending { return s.failed(name, failure) },
	})
}

// Apply stores the config's schedules.
func (s *Scheduler) Apply(ctx context.Context, cfg *config.Config) error {
	now, err := s.db.Now(ctx)
	if err != nil {
		return err
	}
	schedules, chores := cfg.Schedules.All(), cfg.Chores()
	if err := s.adoptChores(ctx, chores); err != nil {
		return err
	}
	for _, chore := range chores {
		schedules = append(schedules, config.Schedule{Name: chore.Name(), Cron: chore.Cron})
	}
	for _, schedule := range schedules {
		err := s.db.SaveSchedule(ctx, db.SaveScheduleParams{
			Name: schedule.Name, Cron: schedule.Cron.String(), Timezone: cfg.Timezone.String(),
			NextRunAt: next(schedule.Cron, now, cfg.Timezone),
		})
		if err != nil {
			return fmt.Errorf("store schedule %s: %w", schedule.Name, err)
		}
	}
	return nil
}

func next(cron config.Cron, after time.Time, zone config.Zone) *time.Time {
	if cron.Off() {
		return nil
	}
	return new(cron.Next(after, zone.Location()))
}

// lookAtLeastEvery is how soon a schedule that another instance has changed is noticed.
const lookAtLeastEvery = 5 * time.Second

// Serve fires schedules until ctx ends.
func (s *Scheduler) Serve(ctx context.Context) {
	for {
		err := s.db.Tx(ctx, func(tx *db.Tx) error { return s.fireDue(ctx, tx) })
		var rest time.Duration
		if err == nil {
			rest, err = s.untilNext(ctx)
		}
		if err != nil && ctx.Err() == nil && !db.Unavailable(err) {
			s.log.Error("Schedules could not be fired", "error", err)
		}
		if err != nil || rest < -lookAtLeastEvery { // or one is long overdue, since its row is locked
			rest = time.Second
		} else {
			s.rounds.Add(1)
		}
		if work.Sleep(ctx, max(rest, 10*time.Millisecond)) != nil {
			return
		}
	}
}

// Rounds counts the times that all that was due has been fired. It grows every few seconds unless schedules have stalled.
func (s *Scheduler) Rounds() int64 { return s.rounds.Load() }

// untilNext returns how long there is nothing to fire. If the database's clock has gone
// back, it also plans again the schedules whose next time is now too far ahead.
func (s *Scheduler) untilNext(ctx context.Context) (time.Duration, error) {
	rows, err := s.db.PlannedSchedules(ctx, s.known())
	if err != nil {
		return 0, err
	}
	rest := lookAtLeastEvery
	for _, row := range rows {
		cron, zone, err := parse(row.Schedule)
		if err != nil {
			return 0, err
		}
		planned, soonest := *row.Schedule.NextRunAt, cron.Next(row.Now, zone.Location())
		// One tick may be passed over: it has probably fired already, as last night's backup has.
		if planned.After(cron.Next(soonest, zone.Location())) {
			if err := s.db.ReplanSchedule(ctx, soonest, row.Schedule.Name, planned); err != nil {
				return 0, err
			}
			planned = soonest
		}
		rest = min(rest, planned.Sub(row.Now))
	}
	return rest, nil
}

func parse(row db.Schedule) (config.Cron, config.Zone, error) {
	cron, cronErr := config.ParseCron(row.Cron)
	zone, zoneErr := config.ParseZone(row.Timezone)
	if err := errors.Join(cronErr, zoneErr); err != nil {
		return cron, zone, fmt.Errorf("read schedule %s: %w", row.Name, err)
	}
	return cron, zone, nil
}

func (s *Scheduler) fireDue(ctx context.Context, tx *db.Tx) error {
	due, err := tx.DueSchedules(ctx, s.known())
	if err != nil || len(due) == 0 {
		return err
	}
	now, err := tx.Now(ctx)
	if err != nil {
		return err
	}
	for _, row := range due {
		cron, zone, err := parse(row)
		if err != nil {
			return err
		}
		// Counting from now makes one tick of all those that were missed.
		if err := tx.AdvanceSchedule(ctx, row.Name, next(cron, now, zone)); err != nil {
			return err
		}
		if _, err = tx.LongestPause(ctx, []string{row.Name}, 0, ""); db.Missing(err) { // it is not frozen
			_, err = s.start(ctx, tx, row.Name)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// start reports false while the previous run is still going.
func (s *Scheduler) start(ctx context.Context, tx *db.Tx, name string) (bool, error) {
	key := "schedule-" + name
	if slices.Contains(s.names, name) {
		return s.engine.Start(ctx, tx, flow.RunSpec{Flow: name, Key: key})
	}
	chore, known := (*s.chores.Load())[name]
	if !known {
		return false, work.Refuse("invalid", "the schedule "+name+" is not in this instance's config; send it SIGHUP, or ask another")
	}
	return flow.StartWith(ctx, s.engine, tx, flow.RunSpec{Flow: choreFlow, Key: key}, chore)
}

// RunNow starts a schedule's job out of turn. It reports false if it is running already.
func (s *Scheduler) RunNow(ctx context.Context, name string) (started bool, err error) {
	err = s.db.Tx(ctx, func(tx *db.Tx) error {
		started, err = s.start(ctx, tx, name)
		return err
	})
	return started, err
}
