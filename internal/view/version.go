package view

import (
	"context"
	"errors"
)

// Subject is what a page shows. The zero Subject is the lists.
type Subject struct {
	ItemID int64
	System bool // the instances and schedules, besides the lists
}

// Version is a text that changes whenever the subject does.
func (v Reader) Version(ctx context.Context, subject Subject) (string, error) {
	if subject.ItemID != 0 {
		return v.DB.ItemPulse(ctx, subject.ItemID)
	}
	lists, err := v.DB.OverallPulse(ctx)
	if !subject.System {
		return lists, err
	}
	system, systemErr := v.DB.SystemPulse(ctx)
	return lists + system, errors.Join(err, systemErr)
}
