package schedule

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/atelier-works/factory/internal/config"
	"github.com/atelier-works/factory/internal/db"
	"github.com/atelier-works/factory/internal/flow"
)

// choreFlow is the one flow of all workflows' schedules, which come and go with the config.
// Its input is the chore, since the instance that runs it may not have read that config yet.
const choreFlow = "chore"

// RegisterChores gives the schedules of workflows their job.
func (s *Scheduler) RegisterChores(job func(*flow.Run, config.Chore) error) {
	s.engine.Register(flow.Definition{
		Name: choreFlow, Lane: flow.Periodic, Transient: true,
		Run: func(r *flow.Run) (flow.Ending, error) {
			chore, err := flow.Input[config.Chore](r)
			if err != nil {
				return nil, err
			}
			return s.tick(r, chore.Name(), func(r *flow.Run) error { return job(r, chore) })
		},
		Failed: func(r *flow.Run, failure *flow.Failure) flow.Ending {
			chore, err := flow.Input[config.Chore](r)
			if err != nil {
				return nil
			}
			return s.failed(chore.Name(), failure)
		},
	})
}

// adoptChores has this instance fire these chores, and removes the schedules of all others.
func (s *Scheduler) adoptChores(ctx context.Context, chores []config.Chore) error {
	byName, kept := map[string]config.Chore{}, []string{}
	for _, chore := range chores {
		byName[chore.Name()], kept = chore, append(kept, chore.Name())
	}
	s.chores.Store(&byName)
	return s.db.Tx(ctx, func(tx *db.Tx) error {
		dropped, err := tx.DropChoreSchedules(ctx, kept)
		if err != nil {
			return fmt.Errorf("remove the schedules that have left the config: %w", err)
		}
		for _, name := range dropped {
			if err := s.notifier.Clear(ctx, tx, scheduleFailed, name, ""); err != nil {
				return err
			}
		}
		return nil
	})
}

// known names the schedules that this instance can fire.
func (s *Scheduler) known() []string {
	return slices.AppendSeq(slices.Clone(s.names), maps.Keys(*s.chores.Load()))
}
