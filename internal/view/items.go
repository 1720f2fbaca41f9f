package view

import (
	"cmp"
	"context"
	"time"

	"github.com/atelier-works/factory/internal/db"
	"github.com/atelier-works/factory/internal/work"
)

// Item is a work item.
type Item struct {
	ID      int64       `json:"id"`
	Kind    work.Kind   `json:"kind"`
	Repo    string      `json:"repo"`
	Number  int         `json:"number"`
	Cycle   int         `json:"cycle"`
	Attempt int         `json:"attempt"`
	Status  work.Status `json:"status"`
	Title   string      `json:"title"`
	URL     string      `json:"url"`

	Repair bool `json:"repair" jsonschema:"It is a pr_fix for failing CI or a conflict, and not for feedback."`

	Workflow string `json:"workflow" jsonschema:"An issue's."`
	Step     string `json:"step" jsonschema:"The step of that workflow that it is at, or stopped at."`

	Standing work.Standing `json:"standing" jsonschema:"Where its work stands, with its pull request and what followed from it."`
	Priority string        `json:"priority" jsonschema:"The one of priority_labels that puts it ahead, or empty."`

	// Why it ended short: a code, a sentence, and what a person can do.
	Reason        string `json:"reason"`
	ReasonMessage string `json:"reason_message"`
	NextAction    string `json:"next_action"`

	CostUSD       float64 `json:"cost_usd"`
	CostEstimated bool    `json:"cost_estimated"` // it was paid from a subscription

	PRNumber *int   `json:"pr_number"`
	PRURL    string `json:"pr_url"`
	ParentID *int64 `json:"parent_id"`

	CreatedAt time.Time `json:"created_at"`
	UpdatedAt time.Time `json:"updated_at"`
}

// Ref names the item's issue or pull request as people write it.
func (it Item) Ref() string { return refOf(it.ID, it.Repo, it.Number) }

// refOf is work.Item.Ref. Only an audit has no number, and is named by its id.
func refOf(itemID int64, repo string, number int) string {
	return work.Item{ID: itemID, Kind: work.Audit, Repo: work.Repo{Name: repo}, Number: number}.Ref()
}

// Items is a page of items.
type Items struct {
	Items []Item `json:"items"`
	Next  string `json:"next"`
}

// ItemFilter narrows a list of items. A zero field matches everything.
type ItemFilter struct {
	Status   work.Status
	Standing work.StandingState
	Kind     work.Kind
	Repo     string
	Number   int // of the issue or of its pull request
}

// Items lists items.
func (v Reader) Items(ctx context.Context, filter ItemFilter, page Page) (Items, error) {
	rows, err := v.DB.ListItems(ctx, db.ListItemsParams{
		Status: string(filter.Status), Standing: string(filter.Standing), Kind: string(filter.Kind), Repo: filter.Repo, Number: filter.Number,
		Before: page.before(), PageSize: page.size(),
	})
	var list Items
	list.Items, list.Next = paged(page, rows, itemOf, func(it Item) int64 { return it.ID })
	return list, err
}

// Item reads one item.
func (v Reader) Item(ctx context.Context, id int64) (Item, error) {
	rows, err := v.DB.ListItems(ctx, db.ListItemsParams{ID: id, Before: id + 1, PageSize: 1})
	return only(rows, err, itemOf)
}

// standingOf is empty for an item that was put into the database by hand, until a daemon starts.
func standingOf(stored *work.Standing) work.Standing { return *cmp.Or(stored, &work.Standing{}) }

func itemOf(row db.ListItemsRow) Item {
	w := row.Item
	it := Item{
		ID: w.ID, Kind: w.Kind, Repair: row.Repair, Repo: w.RepoName, Number: w.Number, Cycle: w.Cycle, Attempt: w.Attempt,
		Status: w.Status, Title: w.Title, URL: w.URL, Workflow: w.Workflow, Step: w.Step, Standing: standingOf(row.Standing), Priority: row.Priority,
		Reason: w.ReasonCode, ReasonMessage: w.ReasonMessage, NextAction: w.ReasonNext,
		CostUSD: dollars(row.CostUSD), CostEstimated: row.Estimated,
		PRURL: w.PRURL, ParentID: w.ParentID, CreatedAt: w.CreatedAt, UpdatedAt: w.UpdatedAt,
	}
	if w.PRNumber != 0 {
		it.PRNumber = &w.PRNumber
	}
	return it
}
