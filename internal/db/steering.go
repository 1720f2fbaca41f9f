package db

import (
	"context"

	"github.com/atelier-works/factory/internal/work"
)

// HowToBeHeard reads the facts for work.HowToBeHeard.
func (q *Queries) HowToBeHeard(ctx context.Context, itemID int64) (string, error) {
	it, err := q.Item(ctx, itemID)
	if err != nil {
		return "", err
	}
	facts, err := q.StandingFacts(ctx, []int64{itemID})
	if err != nil || len(facts) == 0 {
		return "", err
	}
	return work.HowToBeHeard(it, work.PullFacts{State: facts[0].PullState, PausedBy: facts[0].PullPausedBy}), nil
}
