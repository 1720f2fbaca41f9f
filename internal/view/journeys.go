package view

import (
	"context"
	"time"

	"github.com/atelier-works/factory/internal/db"
	"github.com/atelier-works/factory/internal/work"
)

// Journey is an item together with what followed from it: its pull request, reviews and fixes.
type Journey struct {
	ID        int64
	Kind      work.Kind
	Repair    bool
	Ref       string
	Title     string
	Standing  work.Standing
	Priority  string
	UpdatedAt time.Time
	CostUSD   float64 // of the follow-ups too
	PRNumber  int
	PRURL     string
}

// Journeys is a page of journeys.
type Journeys struct {
	Journeys []Journey
	Next     string
}

// JourneyFilter narrows a list of journeys. A zero field other than Scope matches everything.
type JourneyFilter struct {
	Scope  Scope
	RepoID int64
	States []work.StandingState
	Search string // words of a title, a number, or a reference such as acme/web#24
}

// Journeys lists journeys, newest first.
func (v Reader) Journeys(ctx context.Context, filter JourneyFilter, page Page) (list Journeys, err error) {
	params := db.FindJourneysParams{
		Everything: filter.Scope.All, Repos: filter.Scope.RepoIDs, RepoID: filter.RepoID, Patterns: []string{},
		States: all(filter.States, func(s work.StandingState) string { return string(s) }),
		Before: page.before(), PageSize: page.size(),
	}
	ids, err := v.DB.FindJourneys(ctx, searchFor(filter.Search, params))
	if err != nil {
		return list, err
	}
	rows, err := v.DB.ListJourneys(ctx, ids)
	list.Journeys, list.Next = paged(page, rows, journeyOf, func(j Journey) int64 { return j.ID })
	return list, err
}

func journeyOf(row db.ListJourneysRow) Journey {
	return Journey{
		ID: row.ID, Kind: row.Kind, Repair: row.Repair, Title: row.Title, Standing: standingOf(row.Standing), UpdatedAt: row.UpdatedAt,
		Ref:     refOf(row.ID, row.RepoName, row.Number),
		CostUSD: row.CostUSD, PRNumber: row.PRNumber, PRURL: row.PRURL, Priority: row.Priority,
	}
}

// Family lists an item and all that shares its budget, newest first.
func (v Reader) Family(ctx context.Context, it work.Item) ([]Journey, error) {
	ids, err := v.DB.RelatedItemIDs(ctx, it.BudgetID)
	if err != nil {
		return nil, err
	}
	rows, err := v.DB.ListJourneys(ctx, ids)
	return all(rows, journeyOf), err
}
