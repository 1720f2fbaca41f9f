package pipeline

import (
	"context"
	"errors"

	"github.com/atelier-works/factory/internal/flow"
	"github.com/atelier-works/factory/internal/gitwt"
	"github.com/atelier-works/factory/internal/item"
	"github.com/atelier-works/factory/internal/work"
)

// restartIfReplyOutdated is a step that starts the stage over if a steering message came after a task's reply.
func (s *Stages) restartIfReplyOutdated(r *flow.Run, it work.Item, task string) error {
	_, err := flow.Step(r, "heard-"+task, func(ctx context.Context) (bool, error) {
		heard, err := s.Agent.Heard(ctx, it.ID, task)
		if err != nil {
			return false, err
		}
		return true, item.CheckHeard(ctx, s.DB, it.ID, heard)
	})
	return err
}

// restartIfCommitOutdated starts the stage over if a steering message came after the item's commit was made,
// unless an earlier try has pushed that commit already.
func (s *Stages) restartIfCommitOutdated(ctx context.Context, it work.Item, sha, branch string) error {
	unheard := s.Editor.CheckHeard(ctx, it)
	if !errors.Is(unheard, item.ErrUnheard) {
		return unheard
	}
	mirror, err := s.Spaces.Fetch(ctx, it.Repo)
	if err != nil {
		return err
	}
	head, err := mirror.Head(ctx, branch)
	if err != nil && !errors.Is(err, gitwt.ErrNoBranch) || head == sha {
		return err
	}
	return unheard
}
