package view

import (
	"context"
	"time"

	"github.com/atelier-works/factory/internal/db"
)

// Hold is a pause of new work: one that a person set, or an outage that factory noticed.
type Hold struct {
	ID        int64     `json:"id"`
	Kind      string    `json:"kind" jsonschema:"hold, or outage for a pause that factory began by itself."`
	Repo      string    `json:"repo" jsonschema:"Empty for every repository."`
	Code      string    `json:"code" jsonschema:"The cause of an outage, and the code of its notice."`
	Reason    string    `json:"reason"`
	Until     time.Time `json:"until"`
	OpenEnded bool      `json:"open_ended" jsonschema:"It lasts until a try succeeds, and until is the time of the next try."`
	CreatedBy string    `json:"created_by"`
	CreatedAt time.Time `json:"created_at"`
}

// Holds is a page of holds.
type Holds struct {
	Holds []Hold `json:"holds"`
	Next  string `json:"next"`
}

// Holds lists the holds and outages that are in force.
func (v Reader) Holds(ctx context.Context, page Page) (Holds, error) {
	rows, err := v.DB.ListHolds(ctx, page.before(), 0, page.size())
	var list Holds
	list.Holds, list.Next = paged(page, rows, holdOf, func(h Hold) int64 { return h.ID })
	return list, err
}

// Hold reads one hold, also if it was released.
func (v Reader) Hold(ctx context.Context, id int64) (Hold, error) {
	rows, err := v.DB.ListHolds(ctx, id+1, id, 1)
	return only(rows, err, holdOf)
}

func holdOf(row db.ListHoldsRow) Hold { return Hold(row) }
