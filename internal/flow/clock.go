package flow

import (
	"context"
	"time"

	"github.com/atelier-works/factory/internal/db"
)

// FollowClock notices that the database's clock has gone back, also while no
// instance ran, and then gives each stored wait the time that it had left.
func (e *Engine) FollowClock(ctx context.Context) error {
	if marked, err := e.db.MarkClock(ctx); err != nil || marked > 0 {
		return err
	}
	return e.db.Tx(ctx, func(tx *db.Tx) error {
		step, err := tx.ResetClock(ctx)
		if db.Missing(err) {
			return nil
		}
		if err != nil {
			return err
		}
		tx.OnCommit(func() { e.log.Warn("The database's clock has gone back", "by", step.Round(time.Second).String()) })
		return tx.ShiftWaits(ctx, step)
	})
}

// noteTime takes a reading of the database's clock. After a leap forward every heartbeat
// looks old, so the other instances get time to show that they are alive, as after an outage.
func (e *Engine) noteTime(now time.Time) {
	e.mu.Lock()
	defer e.mu.Unlock()
	clock := e.instance.Clock
	if !e.databaseTime.IsZero() && now.Sub(e.databaseTime)-clock.Since(e.databaseTimeAt) > Expiry-lapse {
		e.steadyAt = clock.Now()
	}
	e.databaseTime, e.databaseTimeAt = now, clock.Now()
}
