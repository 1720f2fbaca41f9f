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
	return v.Memo.results.get(since.String(), func() (Results, int, error) {
		drafts, err := v.DB.DraftVerdicts(ctx, since)
		if err != nil {
			return Results{}, 0, err
		}
		pulls, err := v.DB.PullFigures(ctx, since)
		results := Results{Approved: drafts.Approved, Decided: drafts.Decided, Merged: pulls.Merged, LeadTime: pulls.LeadTime}
		return results, drafts.Decided + pulls.Merged, err
	})
}
