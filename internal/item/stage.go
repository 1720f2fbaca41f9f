package item

import (
	"context"
	"errors"
	"fmt"

	"github.com/atelier-works/factory/internal/db"
	"github.com/atelier-works/factory/internal/flow"
	"github.com/atelier-works/factory/internal/pause"
	"github.com/atelier-works/factory/internal/work"
)

// Stage is the flow that works on items in some statuses. Its outcome is their next move.
type Stage struct {
	Name     string
	Statuses []work.Status
	Lane     flow.Lane
	Priority int
	Run      func(r *flow.Run, it work.Item) (work.Outcome, error)
}

// Register adds a stage.
func (s *Items) Register(stage Stage) {
	for _, status := range stage.Statuses {
		s.flows[status] = stage.Name
	}
	s.engine.Register(flow.Definition{
		Name: stage.Name, Lane: stage.Lane, Priority: stage.Priority,
		Run:    func(r *flow.Run) (flow.Ending, error) { return s.runStage(r, stage) },
		Failed: func(r *flow.Run, failure *flow.Failure) flow.Ending { return s.stopping(r.ItemID, stopOf(failure)) },
	})
}

func (s *Items) runStage(r *flow.Run, stage Stage) (flow.Ending, error) {
	ctx := r.Context()
	it, err := s.db.Item(ctx, r.ItemID)
	if err != nil {
		return nil, err
	}
	if err := s.pauses.CheckServed(ctx, it); err != nil {
		return nil, err
	}
	if err := s.pauses.Check(ctx, it.Repo.ID, pause.GitHub); err != nil {
		return nil, err
	}
	if err := s.checkNotPaused(ctx, it); err != nil {
		return nil, err
	}
	out, err := stage.Run(r, it)
	if errors.Is(err, ErrUnheard) {
		return s.startingOver(it.ID), nil
	}
	// A retry reopens a run that has failed. To get a new one, this run ends as if it had succeeded.
	if stop, ok := errors.AsType[*work.Stop](err); ok && stop.Retry == work.Afresh {
		return s.stopping(it.ID, stop), nil
	}
	return s.moving(it.ID, out), err
}

// moving ends a run with a move of its item. It reads the item again, because a step of the run may have moved it.
func (s *Items) moving(itemID int64, out work.Outcome) flow.Ending {
	return func(ctx context.Context, tx *db.Tx) error {
		it, err := tx.Item(ctx, itemID)
		if err != nil || !it.Status.Active() {
			return err
		}
		if out.To == it.Status && it.Kind.CanStay(it.Status) {
			return s.goOn(ctx, tx, it, out.Message)
		}
		_, err = s.Move(ctx, tx, it, out)
		return err
	}
}

// goOn starts another run in the same status, for the next step of a workflow.
func (s *Items) goOn(ctx context.Context, tx *db.Tx, it work.Item, message string) error {
	if message != "" {
		if err := s.Remark(ctx, tx, it.ID, message); err != nil {
			return err
		}
	}
	return s.Continue(ctx, tx, it)
}

func (s *Items) stopping(itemID int64, stop *work.Stop) flow.Ending {
	return s.moving(itemID, work.Outcome{To: stop.Status, Reason: stop.Reason})
}

func stopOf(failure *flow.Failure) *work.Stop {
	if failure.Details != nil {
		return failure.Details
	}
	message := work.Sentence(failure.Message)
	if failure.Step != "" {
		message = fmt.Sprintf("Step %s failed: %s", failure.Step, failure.Message)
	}
	return work.NewStop(work.Failed, work.AtStep, "step_failed", message,
		"See `factory show {id}`, then `factory retry {id}` to go on from this step.")
}

// runKey allows an item one open run. The query StrandedItems spells it too.
func runKey(itemID int64) string { return fmt.Sprintf("item-%d", itemID) }

// Continue starts the stage for the item's status, unless a run is open.
func (s *Items) Continue(ctx context.Context, tx *db.Tx, it work.Item) error {
	_, err := s.start(ctx, tx, it)
	return err
}

func (s *Items) start(ctx context.Context, tx *db.Tx, it work.Item) (bool, error) {
	RefreshStandings(ctx, tx, it.Repo.ID, it.Number) // a decision changes it without a move
	rank, err := s.rank(ctx, tx, it.ID)
	if err != nil {
		return false, err
	}
	return s.engine.Start(ctx, tx, flow.RunSpec{Flow: s.flows[it.Status], Key: runKey(it.ID), ItemID: it.ID, Party: it.Repo.ID, Rank: rank})
}
