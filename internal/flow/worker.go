package flow

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"

	"github.com/atelier-works/factory/internal/db"
	"github.com/atelier-works/factory/internal/work"
)

// maxTakeovers stops a step that kills every daemon that tries it.
const maxTakeovers = 10

// work runs one job. If not even the outcome can be stored, the job is left as
// it is, and reap gives the run another.
func (e *Engine) work(ctx context.Context, job *river.Job[jobArgs]) error {
	ctx, done := e.track(ctx, job.ID, job.Queue)
	defer done()
	r, err := e.begin(ctx, job)
	if err == nil {
		err = e.advance(r, job)
	}
	if err != nil && !errors.Is(err, ErrFenced) && !db.Unavailable(err) && ctx.Err() == nil {
		e.log.Error("A flow could not record its outcome and will run again", "run", job.Args.RunID, "error", err)
	}
	return nil
}

func (e *Engine) begin(ctx context.Context, job *river.Job[jobArgs]) (*Run, error) {
	// After an outage a job can come before the heartbeat, and would be stopped as soon as it began.
	if e.sinceBeat() > 2*beatEvery {
		if err := e.beat(ctx); err != nil {
			return nil, err
		}
	}
	digest, err := e.configs.save(ctx)
	if err != nil {
		return nil, err
	}
	row, err := e.db.BeginRunJob(ctx, &digest, job.Args.RunID, job.ID)
	if db.Missing(err) {
		return nil, ErrFenced
	}
	if err != nil {
		return nil, err
	}
	e.assign(job.ID, row)
	if e.flows[row.Flow].Transient {
		row.ConfigDigest = nil
	}
	cfg, err := e.configs.load(ctx, row.ConfigDigest)
	if err != nil {
		return nil, err
	}
	steps, err := e.db.ListSteps(ctx, row.ID)
	if err != nil {
		return nil, err
	}
	r := &Run{
		ID: row.ID, JobID: job.ID, ItemID: db.Or0(row.ItemID), Config: cfg, Log: e.log.With("flow", row.Flow),
		ctx: ctx, engine: e, row: row, waits: row.Waits,
		stored: map[string]db.FlowStep{}, named: map[string]bool{},
	}
	if r.ItemID != 0 {
		r.Log = r.Log.With("item", r.ItemID)
	}
	for _, step := range steps {
		r.stored[step.Name] = step
	}
	return r, nil
}

// advance runs the flow and records the one of three things that follows: it
// ended, it waits, or it failed.
func (e *Engine) advance(r *Run, job *river.Job[jobArgs]) error {
	// The outcome is recorded even when the run was interrupted.
	record := func(fn Ending) error {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(r.ctx), 10*time.Second)
		defer cancel()
		return r.Tx(ctx, func(tx *db.Tx) error {
			if _, err := river.JobCompleteTx[*riverpgxv5.Driver](ctx, tx.Raw, job); err != nil {
				return err
			}
			return fn(ctx, tx)
		})
	}
	ending, err := e.call(r)
	if err == nil {
		if err = record(e.end(r, stateDone, ending)); err == nil {
			return nil
		}
	}
	if err = r.classify(err); errors.Is(err, ErrFenced) {
		return err
	}
	if wait, ok := errors.AsType[*Wait](err); ok {
		return record(e.park(r, wait))
	}
	return record(e.fail(r, r.failure("", err)))
}

func (e *Engine) call(r *Run) (Ending, error) {
	def, known := e.flows[r.row.Flow]
	switch {
	case !known:
		return nil, &Wait{For: time.Minute, Reason: "an instance that knows this flow", Fault: true}
	case r.row.Takeovers >= maxTakeovers:
		return nil, work.NewStop(work.Failed, work.AtStep, "crash_loop",
			fmt.Sprintf("factory was interrupted %d times in a row at the same step.", maxTakeovers),
			"Look for the cause in the daemon's log, such as too little memory, then run `factory retry {id}`.")
	}
	return guarded(func() (Ending, error) { return def.Run(r) })
}

func (e *Engine) end(r *Run, state string, ending Ending) Ending {
	return func(ctx context.Context, tx *db.Tx) error {
		// The run closes first, so that the ending can start the next under the same key.
		if err := e.close(ctx, tx, r.row, state); err != nil || ending == nil {
			return err
		}
		return ending(ctx, tx)
	}
}

func (e *Engine) fail(r *Run, failure *Failure) Ending {
	var ending Ending
	if failed := e.flows[r.row.Flow].Failed; failed != nil {
		ending = failed(r, failure)
	}
	return func(ctx context.Context, tx *db.Tx) error {
		err := tx.RecordFailure(ctx, db.RecordFailureParams{
			Flow: r.row.Flow, ItemID: r.row.ItemID, Step: failure.Step, JobID: failure.JobID,
			Name: failure.Name, Message: failure.Message, Stack: failure.Stack,
		})
		if err != nil {
			return err
		}
		if ending == nil {
			r.Log.Error("A flow failed", "error", failure)
		}
		return e.end(r, stateFailed, ending)(ctx, tx)
	}
}

func (e *Engine) park(r *Run, wait *Wait) Ending {
	return func(ctx context.Context, tx *db.Tx) error {
		params := db.ParkRunParams{ID: r.ID, Topic: string(wait.Topic), Reason: wait.Reason, Delay: wait.delay(r.Waits())}
		params.Brief = wait.Topic == "" && params.Delay < longestBlindWait
		if wait.Fault {
			params.Counted = 1
		}
		if params.Delay < 5*tick {
			tx.OnCommit(func() { time.AfterFunc(params.Delay, e.lookForDueRuns) })
		}
		r.Log.Debug("Waiting", "for", wait.Reason, "delay", params.Delay)
		if err := tx.ParkRun(ctx, params); err != nil {
			return err
		}
		if wait.NewConfig {
			if err := tx.ForgetUnusedConfig(ctx, r.ID); err != nil {
				return err
			}
		}
		return e.tellOfWait(ctx, tx, r.ItemID)
	}
}
