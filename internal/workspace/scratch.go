package workspace

import (
	"context"
	"errors"

	"github.com/atelier-works/factory/internal/agent"
)

// ReadingShell reports whether drafting and reviewing may have a shell on this host.
func (s *Spaces) ReadingShell() bool {
	return s.Config().Sandbox.ReadingShell && s.Sandbox.CanRunCommands()
}

// PlaceWithoutWaiting is the Prepare of a task that tries things out on the plan's base.
// Its tree starts from the last prepared one, if there is one, and setup is never run for it.
func (s *Space) PlaceWithoutWaiting(ctx context.Context) (agent.Place, error) {
	s.scratch = true
	recipe, err := s.spaces.Recipe(ctx, s.plan)
	if err == nil && !s.copyPredecessor(ctx, recipe) {
		err = s.wipe()
	}
	if err != nil {
		return agent.Place{}, err
	}
	return s.ReadingPlace(s.plan.Base)(ctx)
}

// PlaceAfterSetup is the Prepare of a task that tries things out on a commit, in a fresh copy
// of the plan's prepared tree. If setup fails, the commit can still be read, so the tree does without.
func (s *Space) PlaceAfterSetup(sha string) func(context.Context) (agent.Place, error) {
	return func(ctx context.Context) (agent.Place, error) {
		s.scratch = true
		_, err := s.Prepare(ctx, Want{SHA: sha})
		if _, failed := errors.AsType[*SetupError](err); failed {
			if err = s.wipe(); err == nil {
				err = s.Show(ctx, sha)
			}
		}
		if err != nil {
			return agent.Place{}, err
		}
		return s.Place(ctx)
	}
}
