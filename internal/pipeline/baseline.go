package pipeline

import (
	"context"
	"errors"
	"time"

	"github.com/atelier-works/factory/internal/db"
	"github.com/atelier-works/factory/internal/flow"
	"github.com/atelier-works/factory/internal/work"
	"github.com/atelier-works/factory/internal/workspace"
)

const baselineKnown flow.Topic = "baseline"

// lookAhead is a step that has setup and the checks run on the base while the draft is written and waits.
func (s *Stages) lookAhead(r *flow.Run, it work.Item, from inputs) error {
	if !r.Config.Implement.Enabled {
		return nil
	}
	_, err := flow.Commit(r, "look-ahead", func(ctx context.Context, tx *db.Tx) (bool, error) {
		tx.OnCommit(func() { s.prepareInBackground(from.plan(it)) })
		return true, tx.BeginBaseline(ctx, it.ID, s.Engine.InstanceID())
	})
	return err
}

// AdoptBaselines goes on looking ahead where a restart, a dead instance or a fault has cut that short.
func (s *Stages) AdoptBaselines(ctx context.Context) error {
	ids, err := s.DB.AdoptBaselines(ctx, s.Engine.InstanceID())
	for _, id := range ids {
		it, itemErr := s.DB.Item(ctx, id)
		from, briefErr := flow.LastResult[inputs](ctx, s.DB, id, "brief")
		if err = errors.Join(err, itemErr, briefErr); itemErr == nil && briefErr == nil && !s.Spaces.Background.Has(id) {
			s.prepareInBackground(from.plan(it))
		}
	}
	return err
}

// prepareInBackground checks the base and prepares the item's trees, without holding a worker.
// If it does not finish, the stage that needs the results makes them itself.
func (s *Stages) prepareInBackground(plan workspace.Plan) {
	plan.Record = s.outcomeSaver(plan.Item.ID)
	s.Spaces.Background.Go(plan.Item.ID, func(ctx context.Context) error {
		baseline, err := s.Editor.Verifier.Baseline(ctx, plan, plan.Base)
		if err != nil {
			return err
		}
		err = s.DB.Tx(ctx, func(tx *db.Tx) error {
			return errors.Join(s.Items.LearnBaseline(ctx, tx, plan.Item.ID, baseline), s.Engine.Wake(ctx, tx, baselineKnown))
		})
		if err != nil || baseline.Setup != nil {
			return err
		}
		if err := s.Spaces.MakeReady(ctx, plan); err != nil {
			return err
		}
		return s.Editor.Verifier.MakeReady(ctx, plan)
	})
}

// awaitBaseline is a step that waits for the checks on the base. A draft that is
// posted on its issue needs them first, since they cannot be added to it later.
func (s *Stages) awaitBaseline(r *flow.Run, it work.Item) (*work.Verdict, error) {
	return flow.Step(r, "baseline", func(ctx context.Context) (*work.Verdict, error) {
		baseline, err := s.DB.GetBaseline(ctx, it.ID)
		switch {
		case db.Missing(err):
			return nil, nil
		case err == nil && baseline == nil:
			return nil, &flow.Wait{Reason: "the checks on the base commit", Topic: baselineKnown, For: time.Minute}
		}
		return baseline, err
	})
}
