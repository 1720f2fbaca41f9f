package view

import (
	"cmp"
	"context"
	"encoding/json"
	"math"
	"slices"
	"time"

	"github.com/aymanbagabas/go-udiff"

	"github.com/atelier-works/factory/internal/db"
	"github.com/atelier-works/factory/internal/work"
)

// Phase is an event, and the steps that were taken until the next one.
type Phase struct {
	Event
	Steps []TimedStep
}

// TimedStep is a step of a flow, with what its runs of Claude cost.
type TimedStep struct {
	Name      string
	StartedAt time.Time
	EndedAt   *time.Time
	Failed    bool
	Model     string
	CostUSD   float64
}

// Timeline lays an item's steps and runs out under its events.
func (v Reader) Timeline(ctx context.Context, detail ItemDetail) ([]Phase, error) {
	rows, err := v.DB.ListItemSteps(ctx, detail.ID)
	steps := all(rows, func(row db.ListItemStepsRow) TimedStep {
		return TimedStep{Name: row.Name, StartedAt: row.StartedAt, EndedAt: row.EndedAt, Failed: row.Failed}
	})
	return timeline(detail.Events, steps, detail.Runs), err
}

func timeline(events []Event, steps []TimedStep, runs []AgentRun) []Phase {
	for _, run := range runs {
		i := slices.IndexFunc(steps, func(s TimedStep) bool {
			return s.EndedAt != nil && run.EndedAt != nil && !run.StartedAt.After(*s.EndedAt) && !run.EndedAt.After(*s.EndedAt) &&
				run.EndedAt.After(s.StartedAt)
		})
		if i < 0 { // a step has no row until it ends
			i, steps = len(steps), append(steps, TimedStep{Name: run.Stage, StartedAt: run.StartedAt, EndedAt: run.EndedAt})
		}
		steps[i].Model = run.Model
		steps[i].CostUSD += run.CostUSD
	}
	slices.SortStableFunc(steps, func(a, b TimedStep) int { return a.StartedAt.Compare(b.StartedAt) })
	phases := all(events, func(e Event) Phase { return Phase{Event: e} })
	for _, step := range steps {
		at := *cmp.Or(step.EndedAt, &step.StartedAt) // a start is reckoned back from the end, and can fall too early
		for i := len(phases) - 1; i >= 0; i-- {
			if i == 0 || !phases[i].At.After(at) {
				phases[i].Steps = append(phases[i].Steps, step)
				break
			}
		}
	}
	return phases
}

// EntriesPerPage is the most that EntriesBetween returns.
const EntriesPerPage = 150

// Window picks part of a transcript.
type Window struct {
	after, before int64
	newest        bool
}

// After is the entries that follow a cursor.
func After(id int64) Window { return Window{after: id, before: math.MaxInt64} }

// Before is the entries that lead up to a cursor, or with 0 to the end.
func Before(id int64) Window { return Window{before: Page{Cursor: id}.before(), newest: true} }

// RunEntry is an entry, with what heads the run if it is the first.
type RunEntry struct {
	ID       int64
	RunID    int64
	Kind     string
	Summary  string
	Text     string
	At       time.Time
	Stage    string
	Model    string
	OpensRun bool
}

// EntriesBetween reads part of an item's transcript, oldest first.
func (v Reader) EntriesBetween(ctx context.Context, itemID int64, window Window) ([]RunEntry, error) {
	rows, err := v.DB.ListEntriesBetween(ctx, db.ListEntriesBetweenParams{
		ItemID: itemID, After: window.after, Before: window.before, Newest: window.newest, PageSize: EntriesPerPage,
	})
	if window.newest {
		slices.Reverse(rows)
	}
	return all(rows, func(row db.ListEntriesBetweenRow) RunEntry { return RunEntry(row) }), err
}

// Background is what a person weighs a request against.
type Background struct {
	CostUSD  float64 // of its item so far
	Attempt  int     // of a draft
	SentBack string  // why the draft before was not good enough
	Revision string  // how this draft differs from that one, as a diff
}

// Background reads what led up to a request.
func (v Reader) Background(ctx context.Context, request Approval) (background Background, err error) {
	if background.CostUSD, err = v.DB.ItemCostSoFar(ctx, request.ItemID); err != nil || request.Draft == nil {
		return background, err
	}
	if background.Attempt, err = v.DB.DraftNumber(ctx, request.ID); err != nil {
		return background, err
	}
	row, err := v.DB.GetDraft(ctx, request.ItemID, background.Attempt-1)
	if db.Missing(err) {
		return background, nil
	}
	var earlier work.Draft
	if err == nil {
		err = json.Unmarshal(row.Draft, &earlier)
	}
	background.SentBack, background.Revision = row.SentBack, udiff.Unified("before", "now", earlier.Text(), request.Draft.Text())
	return background, err
}
