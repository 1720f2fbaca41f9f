package db

import (
	"context"
	"time"

	"github.com/atelier-works/factory/internal/config"
)

// No query is given a zone's name: PostgreSQL reads some, such as CET, as a fixed
// offset, and may not know others. Days are worked out here and sent as instants.

// SpendingRow is what today and one item have cost.
type SpendingRow struct {
	DaySettled, DayReserved   float64
	ItemSettled, ItemReserved float64
	RestOfDay                 time.Duration
}

// Spending sums up today, and the budget of one item.
func (q *Queries) Spending(ctx context.Context, zone config.Zone, budgetID int64) (SpendingRow, error) {
	now, err := q.Now(ctx)
	if err != nil {
		return SpendingRow{}, err
	}
	spent, err := q.SpendingSince(ctx, zone.Midnight(now, 0), budgetID)
	return SpendingRow{
		DaySettled: spent.DaySettled, DayReserved: spent.DayReserved, ItemSettled: spent.ItemSettled, ItemReserved: spent.ItemReserved,
		RestOfDay: zone.Midnight(now, 1).Sub(now),
	}, err
}

// CostsOfDays is ListCosts for so many days, of which the last is that of now.
func (q *Queries) CostsOfDays(ctx context.Context, zone config.Zone, now time.Time, days int) ([]ListCostsRow, error) {
	names, midnights := make([]string, days), make([]time.Time, days)
	for i := range days {
		midnights[i] = zone.Midnight(now, i+1-days)
		names[i] = midnights[i].Format(time.DateOnly)
	}
	return q.ListCosts(ctx, names, midnights, zone.Midnight(now, 1-days))
}
