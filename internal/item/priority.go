package item

import (
	"context"
	"maps"
	"slices"

	"github.com/atelier-works/factory/internal/db"
	"github.com/atelier-works/factory/internal/github"
)

// ObservePriorities notes which entries carry one of priority_labels, and reorders the work on them.
func (s *Items) ObservePriorities(ctx context.Context, tx *db.Tx, repoID int64, entries []github.Entry) error {
	listed := s.config().PriorityLabels
	if len(listed) == 0 {
		return nil
	}
	newest := map[int]github.Entry{}
	for _, entry := range entries {
		if !entry.UpdatedAt.Before(newest[entry.Number].UpdatedAt) {
			newest[entry.Number] = entry
		}
	}
	numbers := slices.Sorted(maps.Keys(newest))
	labels := make([]string, len(numbers))
	for i, number := range numbers {
		if first := slices.IndexFunc(listed, newest[number].HasLabel); first >= 0 && newest[number].Open {
			labels[i] = listed[first]
		}
	}
	changed, err := tx.SavePriorities(ctx, numbers, labels, repoID)
	if err != nil || len(changed) == 0 {
		return err
	}
	return s.rankRuns(ctx, tx, repoID)
}

// ConfigChanged follows a change to priority_labels. A label that is new there counts once its issue is seen again.
func (s *Items) ConfigChanged(ctx context.Context) error {
	return s.db.Tx(ctx, func(tx *db.Tx) error {
		if err := tx.ForgetPriorities(ctx, s.config().PriorityLabels); err != nil {
			return err
		}
		return s.rankRuns(ctx, tx, 0)
	})
}

func (s *Items) rankRuns(ctx context.Context, tx *db.Tx, repoID int64) error {
	runs, err := tx.PrioritiesOfRuns(ctx, repoID)
	if err != nil {
		return err
	}
	for _, run := range runs {
		if rank := s.config().Rank(run.Label); rank != run.Rank {
			if err := s.engine.SetRank(ctx, tx, run.Key, rank); err != nil {
				return err
			}
		}
	}
	return nil
}

func (s *Items) rank(ctx context.Context, tx *db.Tx, itemID int64) (int, error) {
	cfg := s.config()
	if len(cfg.PriorityLabels) == 0 {
		return 0, nil
	}
	label, err := tx.ItemPriority(ctx, itemID)
	return cfg.Rank(label), err
}
