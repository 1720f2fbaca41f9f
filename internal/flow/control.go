package flow

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/rivertype"

	"github.com/atelier-works/factory/internal/db"
)

// RunSpec asks for a run.
type RunSpec struct {
	Flow   string
	Key    string // at most one run for each key is open
	ItemID int64  // the item that it works for, if any
	Party  int64  // parties, such as repositories, take turns within a lane
	Rank   int    // 1 goes first, then 2, and 0 is for all the rest
}

// Start opens a run when tx commits. It does nothing, and reports false, if one
// with the same key is open.
func (e *Engine) Start(ctx context.Context, tx *db.Tx, spec RunSpec) (bool, error) {
	return StartWith(ctx, e, tx, spec, struct{}{})
}

// StartWith is Start for a flow that reads an Input.
func StartWith[T any](ctx context.Context, e *Engine, tx *db.Tx, spec RunSpec, input T) (bool, error) {
	def, ok := e.flows[spec.Flow]
	if !ok {
		return false, fmt.Errorf("start flow %q: it is not registered", spec.Flow)
	}
	encoded, err := json.Marshal(input)
	if err != nil {
		return false, fmt.Errorf("encode the input of %s: %w", spec.Flow, err)
	}
	run, err := tx.InsertRun(ctx, db.InsertRunParams{
		Flow: def.Name, Key: spec.Key, ItemID: db.ID(spec.ItemID), Lane: string(def.Lane), Party: spec.Party, Rank: spec.Rank,
		Input: []byte(e.db.Storable(string(encoded))),
	})
	if db.Missing(err) {
		return false, nil
	}
	if err != nil {
		return false, err
	}
	return true, e.enqueue(ctx, tx, run)
}

// Cancel ends the open run with this key, if there is one, and interrupts its worker.
func (e *Engine) Cancel(ctx context.Context, tx *db.Tx, key string) error {
	run, err := tx.LockOpenRun(ctx, key)
	if db.Missing(err) {
		return nil
	}
	if err != nil {
		return err
	}
	if err := e.retireJob(ctx, tx, run); err != nil {
		return err
	}
	return e.close(ctx, tx, run, stateCancelled)
}

// Reopen continues an item's last run with this key if that run failed, and
// reports whether it did. Finished steps stay finished; the failed one runs again.
func (e *Engine) Reopen(ctx context.Context, tx *db.Tx, itemID int64, key string) (bool, error) {
	run, err := tx.LastRunOfItem(ctx, itemID, key)
	if db.Missing(err) || err == nil && run.State != stateFailed {
		return false, nil
	}
	if err != nil {
		return false, err
	}
	if run, err = tx.ReopenRun(ctx, run.ID); err != nil {
		return false, err
	}
	return true, e.enqueue(ctx, tx, run)
}

// Wake ends the waits on a topic when tx commits, including those that runs are about to begin.
func (e *Engine) Wake(ctx context.Context, tx *db.Tx, topic Topic) error {
	tx.OnCommit(e.lookForDueRuns)
	return tx.WakeRuns(ctx, string(topic))
}

const (
	stateDone      = "done"
	stateFailed    = "failed"
	stateCancelled = "cancelled"
)

func (e *Engine) close(ctx context.Context, tx *db.Tx, run db.FlowRun, state string) error {
	if e.flows[run.Flow].Transient {
		return tx.DeleteRun(ctx, run.ID)
	}
	return tx.EndRun(ctx, run.ID, state)
}

// jobArgs is the one kind of River job: work on a run until it ends or waits.
type jobArgs struct {
	RunID int64 `json:"run_id"`
}

func (jobArgs) Kind() string { return "flow" }

func (e *Engine) enqueue(ctx context.Context, tx *db.Tx, run db.FlowRun) error {
	return e.enqueueIn(ctx, tx, run, queueOf(run))
}

func (e *Engine) enqueueIn(ctx context.Context, tx *db.Tx, run db.FlowRun, queue string) error {
	inserted, err := e.river.InsertTx(ctx, tx.Raw, jobArgs{RunID: run.ID}, &river.InsertOpts{
		Queue: queue, Priority: e.priorityIn(queue, run),
	})
	if err != nil {
		return fmt.Errorf("enqueue %s: %w", run.Flow, err)
	}
	if err := tx.GiveRunJob(ctx, inserted.Job.ID, run.Lane, run.ID); err != nil || run.WaitReason == "" {
		return err
	}
	return e.tellOfWait(ctx, tx, db.Or0(run.ItemID))
}

// requeue gives a run a new job in a queue, in place of the one that it has.
func (e *Engine) requeue(ctx context.Context, tx *db.Tx, run db.FlowRun, queue string) error {
	if err := e.retireJob(ctx, tx, run); err != nil {
		return err
	}
	return e.enqueueIn(ctx, tx, run, queue)
}

// retireJob ends a run's job for good. It is never made available again: its
// old worker could wake and finish it.
func (e *Engine) retireJob(ctx context.Context, tx *db.Tx, run db.FlowRun) error {
	if run.JobID == nil {
		return nil
	}
	if _, err := e.river.JobCancelTx(ctx, tx.Raw, *run.JobID); err != nil && !errors.Is(err, rivertype.ErrNotFound) {
		return fmt.Errorf("cancel the job of %s: %w", run.Flow, err)
	}
	return tx.RetireJob(ctx, *run.JobID)
}
