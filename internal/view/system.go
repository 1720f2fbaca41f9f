package view

import (
	"context"
	"time"

	"github.com/atelier-works/factory/internal/db"
	"github.com/atelier-works/factory/internal/flow"
)

// Instance is a daemon that works on this database.
type Instance struct {
	ID        string
	Host      string
	Version   string
	Slots     int
	Sandbox   string
	StartedAt time.Time
	Silent    bool // its heartbeat is overdue
	Busy      int  // slots
}

// Instances lists the instances, oldest first.
func (v Reader) Instances(ctx context.Context) ([]Instance, error) {
	rows, err := v.DB.ListInstanceStates(ctx, flow.Expiry)
	return all(rows, func(row db.ListInstanceStatesRow) Instance { return Instance(row) }), err
}

// Failure is a step that failed, once or again and again.
type Failure struct {
	ID      int64
	Flow    string
	ItemID  *int64
	Step    string
	Message string
	Count   int
	LastAt  time.Time
}

// Failures lists the most recent failures.
func (v Reader) Failures(ctx context.Context, limit int) ([]Failure, error) {
	rows, err := v.DB.ListRecentFailures(ctx, limit)
	return all(rows, func(row db.ListRecentFailuresRow) Failure { return Failure(row) }), err
}
