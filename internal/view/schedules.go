package view

import (
	"context"
	"time"

	"github.com/atelier-works/factory/internal/db"
)

// Schedule is a periodic job.
type Schedule struct {
	Name         string     `json:"name"`
	Cron         string     `json:"cron" jsonschema:"Six fields, seconds first, or off."`
	Timezone     string     `json:"timezone"`
	NextRunAt    *time.Time `json:"next_run_at" jsonschema:"Null while it is off. A tick that falls within a freeze is skipped."`
	LastRunAt    *time.Time `json:"last_run_at"`
	LastError    string     `json:"last_error" jsonschema:"Empty if the last run succeeded."`
	LastSkip     string     `json:"last_skip,omitempty" jsonschema:"Why the last firing of a workflow's schedule filed no issue."`
	Running      bool       `json:"running"`
	FrozenUntil  *time.Time `json:"frozen_until"`
	FrozenReason string     `json:"frozen_reason"`
}

// Schedules is every schedule, by name. They always fit on one page.
type Schedules struct {
	Schedules []Schedule `json:"schedules"`
	Next      string     `json:"next"`
}

// Schedules lists the schedules.
func (v Reader) Schedules(ctx context.Context) (Schedules, error) {
	rows, err := v.DB.ListScheduleStates(ctx)
	return Schedules{Schedules: all(rows, func(row db.ListScheduleStatesRow) Schedule { return Schedule(row) })}, err
}
