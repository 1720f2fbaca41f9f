package view

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/atelier-works/factory/internal/db"
)

// Phase is an event, and the steps that were taken until the next one.
type Phase struct {
	Event
	Steps []TimedStep
}

// TimedStep is a step of a flow, with what its runs of the agent cost.
type TimedStep struct {
	Name      string
	StartedAt time.Time
	EndedAt   *time.Time
	Failed    bool
	Model     string
	CostUSD   float64

	flowRunID int64 // a name is unique only within its run
}

// Timeline lays an item's steps and runs out under its events.
func (v Reader) Timeline(ctx context.Context, detail ItemDetail) ([]Phase, error) {
	rows, err := v.DB.ListItemSteps(ctx, detail.ID)
	steps := all(rows, func(row db.ListItemStepsRow) TimedStep {
		return TimedStep{Name: row.Name, StartedAt: row.StartedAt, EndedAt: row.EndedAt, Failed: row.Failed, flowRunID: row.RunID}
	})
	return timeline(detail.Events, steps, detail.Runs), err
}

func timeline(events []Event, steps []TimedStep, runs []AgentRun) []Phase {
	stored := len(steps)
	for _, run := range runs {
		name := cmp.Or(run.Step, run.Stage)
		i := slices.IndexFunc(steps, func(s TimedStep) bool { return s.flowRunID == run.FlowRunID && s.Name == name })
		if i < 0 { // a step has no row until a try of it ends
			i, steps = len(steps), append(steps, TimedStep{Name: name, StartedAt: run.StartedAt, flowRunID: run.FlowRunID})
		}
		if i >= stored {
			steps[i].EndedAt = run.EndedAt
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
