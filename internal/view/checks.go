package view

import (
	"context"
	"slices"
	"time"

	"github.com/atelier-works/factory/internal/db"
	"github.com/atelier-works/factory/internal/work"
)

// Check is one run of a setup or check command.
type Check struct {
	Purpose  string        `json:"purpose" jsonschema:"setup, check, base for a check before the change, proof for one with the change's tests alone, or step for a workflow's command."`
	SHA      string        `json:"sha"`
	Command  string        `json:"command"`
	Passed   bool          `json:"passed"`
	Output   string        `json:"output" jsonschema:"What a terminal would show, without colour codes."`
	Coloured string        `json:"-"` // Output, with them
	Failure  *work.Failure `json:"failure,omitempty"`
	Seconds  float64       `json:"seconds"`
	At       time.Time     `json:"at"`
}

// Where is the purpose in a person's words.
func (c Check) Where() string {
	switch c.Purpose {
	case "base":
		return "before the change"
	case "proof":
		return "with the tests alone"
	}
	return c.Purpose
}

// Outlook is how setup and the checks fare on an item's base, before any change.
type Outlook struct {
	Baseline        *work.Verdict `json:"baseline,omitempty"`
	BaselinePending bool          `json:"baseline_pending,omitempty" jsonschema:"They are still running there."`
}

func (v Reader) outlook(ctx context.Context, it Item) (Outlook, error) {
	baseline, err := v.DB.GetBaseline(ctx, it.ID)
	if db.Missing(err) {
		return Outlook{}, nil
	}
	return Outlook{Baseline: baseline, BaselinePending: baseline == nil && it.Status.Active()}, err
}

// CheckRun is a Check among an item's others.
type CheckRun struct {
	Check
	Index int // in the item's Checks
	// Superseded says that a later run tells the same about newer code.
	Superseded bool
	// Telling marks a failure that explains where the item stands.
	Telling bool
}

// CheckRuns lists the item's commands, newest first.
func (d ItemDetail) CheckRuns() []CheckRun {
	type kind struct{ purpose, command string }
	var runs []CheckRun
	later := map[kind]bool{}
	for i, check := range slices.Backward(d.Checks) {
		own := kind{check.Purpose, check.Command}
		// After setup has failed on a commit, it is tried on the base.
		if check.Purpose == "setup" && d.Verdict != nil && d.Verdict.Setup != nil && check.SHA == d.Verdict.SHA {
			own.purpose = "setup of the commit"
		}
		runs, later[own] = append(runs, CheckRun{Check: check, Index: i, Superseded: later[own]}), true
	}
	for i, run := range runs {
		ranOnAChange := run.Purpose == "base" && later[kind{"check", run.Command}]
		runs[i].Telling = !run.Passed && !run.Superseded && run.Purpose != "proof" && !ranOnAChange
	}
	return runs
}
