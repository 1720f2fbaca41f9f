package db

import (
	"context"

	"github.com/atelier-works/factory/internal/work"
)

// WithDeadline spares a test the usual one.
func WithDeadline(ctx context.Context, deadline work.Deadline) context.Context {
	return context.WithValue(ctx, deadlineKey{}, deadline)
}
