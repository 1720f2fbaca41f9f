package schedule

import (
	"context"
	"errors"

	"github.com/atelier-works/factory/internal/db"
	"github.com/atelier-works/factory/internal/flow"
	"github.com/atelier-works/factory/internal/notify"
	"github.com/atelier-works/factory/internal/work"
)

const scheduleFailed = "schedule_failed"

// tick runs a job once and records how it went.
func (s *Scheduler) tick(r *flow.Run, name string, job Job) (flow.Ending, error) {
	ctx := r.Context()
	before, err := s.db.GetSchedule(ctx, name)
	if db.Missing(err) { // it has left the config
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	wasFailing := before.LastError != ""

	jobErr := job(r)
	if _, paused := errors.AsType[*flow.Wait](jobErr); paused {
		return nil, nil
	}
	if jobErr == nil {
		return s.succeeded(name, wasFailing), nil
	}
	if ctx.Err() != nil || s.faults.WaitFor(ctx, jobErr, wasFailing) == nil {
		return nil, jobErr
	}
	// An outage has a notice of its own, and must not make the job back off.
	return func(ctx context.Context, tx *db.Tx) error {
		if err := tx.FinishSchedule(ctx, name, jobErr.Error()); err != nil {
			return err
		}
		return tx.RecordFailure(ctx, db.RecordFailureParams{Flow: name, JobID: r.JobID, Name: "outage", Message: jobErr.Error()})
	}, nil
}

func (s *Scheduler) succeeded(name string, wasFailing bool) flow.Ending {
	return func(ctx context.Context, tx *db.Tx) error {
		if err := tx.FinishSchedule(ctx, name, ""); err != nil || !wasFailing {
			return err
		}
		if err := s.faults.Recovered(ctx, tx); err != nil {
			return err
		}
		return s.notifier.Clear(ctx, tx, scheduleFailed, name, "The schedule "+name+" works again")
	}
}

func (s *Scheduler) failed(name string, failure *flow.Failure) flow.Ending {
	return func(ctx context.Context, tx *db.Tx) error {
		if err := tx.FinishSchedule(ctx, name, failure.Message); err != nil {
			return err
		}
		return s.notifier.Raise(ctx, tx, notify.Notice{
			Code: scheduleFailed, Subject: name, Title: "The schedule " + name + " fails",
			Message: work.Sentence(failure.Message), Next: "It is tried again at each tick.",
		})
	}
}
