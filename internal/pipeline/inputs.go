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

// inputs are all that an issue's stage reads before the agent starts.
type inputs struct {
	prompt.Brief
	Source workspace.Source `json:"source"`
}

// readInputs is the steps "brief" and "image-N".
func (s *Stages) readInputs(r *flow.Run, it work.Item) (inputs, error) {
	if err := s.stillOpen(r, it); err != nil {
		return inputs{}, err
	}
	from, err := flow.Step(r, "brief", func(ctx context.Context) (from inputs, err error) {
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

// completeBrief fetches a stored brief's attachments. It first gathers the brief again if release 1
// stored it, or if the item has been retried since, as people may have said more meanwhile.
func (s *Stages) completeBrief(r *flow.Run, it work.Item, prefix string, b *prompt.Brief) (err error) {
	if b.Repo == "" || b.Retries != it.Retries {
		step := prefix + fmt.Sprintf("brief-%d", it.Retries)
		*b, err = flow.Step(r, step, func(ctx context.Context) (prompt.Brief, error) {
			again, _, err := s.reader(r, it).Gather(ctx, it)
			return again, err
		})
		if err != nil {
			return err
		}
		prefix = step + "-"
	}
	b.Attachments, err = brief.Attachments(r, prefix, s.Hub, it, *b)
	return err
}

// plan is the workspace in which a stage works on the base branch.
func (from inputs) plan(it work.Item) workspace.Plan {
	return workspace.Plan{
		Item: it, Source: from.Source, Branch: from.Source.Settings.Branch(it.Number, it.ID), Base: from.Source.BaseSHA, Attachments: from.Attachments,
	}
}
