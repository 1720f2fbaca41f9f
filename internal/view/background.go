package view

import (
	"context"

	"github.com/aymanbagabas/go-udiff"

	"github.com/atelier-works/factory/internal/db"
)

// Background is what a person weighs a request against.
type Background struct {
	CostUSD  float64 // of its item so far
	Attempt  int     // of a draft
	SentBack string  // why the draft before was not good enough
	Revision string  // how this draft differs from that one, as a diff
}

// Background reads what led up to a request.
func (v Reader) Background(ctx context.Context, request Approval) (background Background, err error) {
	if background.CostUSD, err = v.DB.ItemCostSoFar(ctx, request.ItemID); err != nil || request.Draft == nil {
		return background, err
	}
	if background.Attempt, err = v.DB.DraftNumber(ctx, request.ID); err != nil {
		return background, err
	}
	earlier, sentBack, err := v.DB.Draft(ctx, request.ItemID, background.Attempt-1)
	if db.Missing(err) {
		return background, nil
	}
	background.SentBack, background.Revision = sentBack, udiff.Unified("before", "now", earlier.Text(), request.Draft.Text())
	return background, err
}
