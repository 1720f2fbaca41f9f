package view

import (
	"context"
	"time"

	"github.com/atelier-works/factory/internal/db"
	"github.com/atelier-works/factory/internal/work"
)

// Check is one run of a setup or check command.
type Check struct {
	Purpose string        `json:"purpose" jsonschema:"setup, check, base for a check before the change, or proof for one with the change's tests alone."`
	SHA     string        `json:"sha"`
	Command string        `json:"command"`
	Passed  bool          `json:"passed"`
	Output  string        `json:"output"`
	Failure *work.Failure `json:"failure,omitempty"`
	Seconds float64       `json:"seconds"`
	At      time.Time     `json:"at"`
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
