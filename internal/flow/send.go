package flow

import (
	"context"
	"time"

	"github.com/atelier-works/factory/internal/db"
)

// MarkSent notes that a step is about to write to the outside, or, with false,
// that the write certainly did not happen. Being fenced, it also checks the lease.
func (r *Run) MarkSent(ctx context.Context, step string, sent bool) error {
	return r.Tx(ctx, func(tx *db.Tx) error { return tx.MarkStepSent(ctx, r.ID, step, sent) })
}

// SentAgo reports whether an earlier try of a step made a write whose outcome is unknown, and when.
func (r *Run) SentAgo(ctx context.Context, step string) (time.Duration, bool, error) {
	ago, err := r.engine.db.StepSentAgo(ctx, r.ID, step)
	if db.Missing(err) {
		return 0, false, nil
	}
	return ago, err == nil, err
}

// CheckLease returns ErrFenced unless this job still holds the run.
func (r *Run) CheckLease(ctx context.Context) error {
	return r.Tx(ctx, func(*db.Tx) error { return nil })
}
