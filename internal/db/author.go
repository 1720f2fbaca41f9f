package db

import (
	"context"

	"github.com/atelier-works/factory/internal/work"
)

// Author returns the agent that last replied for an item, in a stage or a task, or in any if that is empty.
func (q *Queries) Author(ctx context.Context, itemID int64, stageOrTask string) (work.Agent, error) {
	agent, err := q.LastAgentToReply(ctx, itemID, stageOrTask)
	if Missing(err) {
		return work.Claude, nil
	}
	return agent, err
}
