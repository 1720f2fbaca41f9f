package view

import (
	"context"
	"math"
	"slices"
	"time"

	"github.com/atelier-works/factory/internal/db"
	"github.com/atelier-works/factory/internal/work"
)

// Transcript is part of what the agent said and did for an item, oldest first.
type Transcript struct {
	Entries []Entry `json:"entries"`
	Active  bool    `json:"active"` // more may come without a person doing anything
}

// Entry is a piece of a transcript.
type Entry struct {
	ID       int64      `json:"id"`
	RunID    int64      `json:"run_id"`
	Kind     string     `json:"kind"` // text, tool_call, tool_result, tool_error, retry, note, or steering, whose summary is who sent it
	Summary  string     `json:"summary"`
	Text     string     `json:"text"`
	At       time.Time  `json:"at"`
	Tool     string     `json:"tool,omitempty"` // that was called or answered; release 1 did not record it
	Stage    string     `json:"stage"`
	Agent    work.Agent `json:"agent"`
	Model    string     `json:"model"`
	OpensRun bool       `json:"opens_run"` // it is the first entry of its run
}

// Transcript reads up to MaxLimit entries after the one with the given id.
func (v Reader) Transcript(ctx context.Context, itemID, after int64) (Transcript, error) {
	// The status first, so that "not active" means that the entries are complete.
	it, err := v.Item(ctx, itemID)
	if err != nil {
		return Transcript{}, err
	}
	request, err := v.DB.BlockingApproval(ctx, itemID)
	if err != nil && !db.Missing(err) {
		return Transcript{}, err
	}
	entries, err := v.EntriesAfter(ctx, itemID, after, MaxLimit)
	return Transcript{Entries: entries, Active: it.Status.Active() && request.Status != work.RequestPending}, err
}

// EntriesAfter reads the entries that follow a cursor, oldest first.
func (v Reader) EntriesAfter(ctx context.Context, itemID, cursor int64, limit int) ([]Entry, error) {
	return v.entries(ctx, db.ListTranscriptParams{ItemID: itemID, After: cursor, Before: math.MaxInt64, PageSize: limit})
}

// EntriesBefore reads the entries that lead up to a cursor, or with 0 to the end, oldest first.
func (v Reader) EntriesBefore(ctx context.Context, itemID, cursor int64, limit int) ([]Entry, error) {
	entries, err := v.entries(ctx, db.ListTranscriptParams{ItemID: itemID, Before: Page{Cursor: cursor}.before(), Newest: true, PageSize: limit})
	slices.Reverse(entries)
	return entries, err
}

func (v Reader) entries(ctx context.Context, window db.ListTranscriptParams) ([]Entry, error) {
	rows, err := v.DB.ListTranscript(ctx, window)
	return all(rows, func(row db.ListTranscriptRow) Entry { return Entry(row) }), err
}
