package pipeline

import (
	"context"
	"fmt"

	"golang.org/x/sync/errgroup"

	"github.com/atelier-works/factory/internal/brief"
	"github.com/atelier-works/factory/internal/flow"
	"github.com/atelier-works/factory/internal/prompt"
	"github.com/atelier-works/factory/internal/work"
	"github.com/atelier-works/factory/internal/workspace"
)

// start is all that an issue's stage reads before Claude starts.
type start struct {
	prompt.Brief
	Source workspace.Source `json:"source"`
}

// readStart is the steps "brief" and "image-N".
func (s *Stages) readStart(r *flow.Run, it work.Item) (start, error) {
	if err := s.stillOpen(r, it); err != nil {
		return start{}, err
	}
	from, err := flow.Step(r, "brief", func(ctx context.Context) (from start, err error) {
		group, ctx := errgroup.WithContext(ctx)
		group.Go(func() (err error) {
			from.Source, err = s.Spaces.SourceFor(ctx, r.Config, it)
			return err
		})
		group.Go(func() (err error) {
			from.Brief, _, err = s.reader(r, it).Gather(ctx, it)
			return err
		})
		err = group.Wait()
		return from, err
	})
	if err != nil {
		return from, err
	}
	err = s.completeBrief(r, it, "", &from.Brief)
	return from, err
}

func (s *Stages) reader(r *flow.Run, it work.Item) *brief.Reader {
	return brief.In(s.DB, s.repo(it), r.Config)
}

// completeBrief fetches a stored brief's attachments. First it gathers the brief again if a retry
// has gone on from the stored one, since people have spoken meanwhile, or if release 1 stored it.
func (s *Stages) completeBrief(r *flow.Run, it work.Item, prefix string, b *prompt.Brief) (err error) {
	if b.Repo == "" || b.Retries != it.Retries {
		step := prefix + fmt.Sprintf("brief-%d", it.Retries)
		*b, err = flow.Step(r, step, func(ctx context.Context) (prompt.Brief, error) {
			again, _, err := s.reader(r, it).Gather(ctx, it)
			return again, err
		})
		if prefix = step + "-"; err != nil {
			return err
		}
	}
	b.Attachments, err = brief.Attachments(r, prefix, s.Hub, it, *b)
	return err
}

// plan is the workspace in which a stage works on the base branch.
func (from start) plan(it work.Item) workspace.Plan {
	return workspace.Plan{
		Item: it, Source: from.Source, Branch: from.Source.Settings.Branch(it.Number, it.ID), Base: from.Source.BaseSHA, Attachments: from.Attachments,
	}
}
