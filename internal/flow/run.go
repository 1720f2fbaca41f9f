package flow

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"sync"

	"github.com/atelier-works/factory/internal/config"
	"github.com/atelier-works/factory/internal/db"
)

// Run is one job's view of a flow run.
type Run struct {
	ID     int64
	JobID  int64
	ItemID int64 // 0 if it works for no item
	Config *config.Config
	Log    *slog.Logger

	ctx    context.Context
	engine *Engine
	row    db.FlowRun

	mu     sync.Mutex
	stored map[string]db.FlowStep
	named  map[string]bool
	waits  int
}

// Context ends when the run is cancelled or taken over, or the daemon stops.
func (r *Run) Context() context.Context { return r.ctx }

// Waits counts the times in a row that the run has waited out a fault.
func (r *Run) Waits() int {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.waits
}

// Done reports whether an earlier job of the run has finished a step.
func (r *Run) Done(step string) bool { return r.stored[step].Result != nil }

// Input returns what StartWith gave the run.
func Input[T any](r *Run) (T, error) {
	var input T
	if err := json.Unmarshal(r.row.Input, &input); err != nil {
		return input, fmt.Errorf("decode the input of %s: %w", r.row.Flow, err)
	}
	return input, nil
}

// ErrFenced means that the run has ended or has another worker.
var ErrFenced = errors.New("the run was cancelled or taken over")

// Tx commits what fn does, provided that this job still holds the run. Inside a
// Step, fn may be repeated; Commit is for writes that must not be.
func (r *Run) Tx(ctx context.Context, fn func(*db.Tx) error) error {
	return r.engine.db.Tx(ctx, func(tx *db.Tx) error {
		if _, err := tx.FenceRun(ctx, r.ID, r.JobID); err != nil {
			if db.Missing(err) {
				return ErrFenced
			}
			return err
		}
		return fn(tx)
	})
}
