package view

import (
	"context"
	"time"
)

// Results is what came of the work in a period.
type Results struct {
	Approved, Decided int           // drafts
	Merged            int           // of factory's own pull requests
	LeadTime          time.Duration // the median from claim to merge
}

// Results reads what was decided and merged since a time.
func (v Reader) Results(ctx context.Context, since time.Time) (Results, error) {
	drafts, err := v.DB.DraftVerdicts(ctx, since)
	if err != nil {
		return Results{}, err
	}
	pulls, err := v.DB.PullFigures(ctx, since)
	return Results{Approved: drafts.Approved, Decided: drafts.Decided, Merged: pulls.Merged, LeadTime: pulls.LeadTime}, err
}
