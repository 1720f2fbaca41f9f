package view

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/atelier-works/factory/internal/config"
	"github.com/atelier-works/factory/internal/db"
	"github.com/atelier-works/factory/internal/work"
	"github.com/atelier-works/factory/internal/workflow"
)

// Workflows is those that are in force.
type Workflows struct {
	Workflows []Workflow `json:"workflows"`
}

// Workflow is a list of steps, with those of the workflows that it includes written out.
type Workflow struct {
	Name        string `json:"name"`
	Label       string `json:"label"`
	Description string `json:"description"`
	From        string `json:"from" jsonschema:"built in, config, .factory.yaml or per_repo."`
	Refusal     string `json:"refusal,omitempty" jsonschema:"Why no item may run it."`
	Schedule    string `json:"schedule,omitempty" jsonschema:"The cron line on which it files an issue and starts, or off."`
	Title       string `json:"title,omitempty" jsonschema:"Of that issue."`
	Steps       []Step `json:"steps"`
}

// Step is one step of a workflow.
type Step struct {
	Name     string        `json:"name"`
	Kind     workflow.Kind `json:"kind" jsonschema:"requirements, implement, publish, ask, edit, run, approve or sleep."`
	Text     string        `json:"text,omitempty" jsonschema:"Its prompt, command or question, or how long it sleeps."`
	Parallel string        `json:"parallel,omitempty" jsonschema:"The name of the parallel step that it is part of."`

	Approve     bool     `json:"approve,omitempty"`
	Post        bool     `json:"post,omitempty"`
	Retry       int      `json:"retry,omitempty"`
	Timeout     string   `json:"timeout,omitempty"`
	WhenChanged []string `json:"when_changed,omitempty"`
	OnFailure   string   `json:"on_failure,omitempty"`
	Model       string   `json:"model,omitempty"`
	Effort      string   `json:"effort,omitempty"`
	Agent       string   `json:"agent,omitempty"`
}

// Options lists those that are set, as they are written.
func (s Step) Options() string {
	var set []string
	for _, option := range [][2]string{
		{"approve", fmt.Sprint(s.Approve)}, {"post", fmt.Sprint(s.Post)}, {"retry", fmt.Sprint(s.Retry)}, {"timeout", s.Timeout},
		{"when_changed", strings.Join(s.WhenChanged, " ")}, {"on_failure", s.OnFailure}, {"agent", s.Agent}, {"model", s.Model}, {"effort", s.Effort},
	} {
		if value := option[1]; value != "" && value != "false" && value != "0" {
			set = append(set, option[0]+": "+value)
		}
	}
	return strings.Join(set, ", ")
}

// WorkflowsOf shows what the config offers.
func WorkflowsOf(offers []config.Offer) Workflows {
	return Workflows{all(offers, func(o config.Offer) Workflow {
		w := Workflow{Name: o.Name, Label: o.Label, Description: o.Description, From: o.From, Refusal: o.Refusal, Steps: stepsOf(o.Plan)}
		if o.Schedule != nil {
			w.Schedule, w.Title = o.Schedule.String(), o.Title
		}
		return w
	})}
}

func stepsOf(plan workflow.Plan) []Step {
	steps := []Step{}
	for _, top := range plan.Steps {
		for _, s := range top.Members() {
			step := Step{
				Name: s.Name, Kind: s.Kind, Text: s.Text, Approve: s.Approve, Post: s.Post,
				Retry: s.Retry, WhenChanged: s.WhenChanged, OnFailure: string(s.OnFailure), Model: s.Model, Effort: s.Effort, Agent: s.Agent,
			}
			if top.Kind == workflow.Parallel {
				step.Parallel = top.Name
			}
			if s.Kind == workflow.Sleep {
				step.Text = config.Duration(s.Sleep).String()
			}
			if s.Timeout != 0 {
				step.Timeout = config.Duration(s.Timeout).String()
			}
			steps = append(steps, step)
		}
	}
	return steps
}

// ItemStep is a step of an item's workflow, and what it has come to.
type ItemStep struct {
	Step
	State      string `json:"state" jsonschema:"pending, current, stopped, done, skipped, or failed for one that the workflow went past."`
	Summary    string `json:"summary,omitempty"`
	Document   string `json:"document,omitempty" jsonschema:"The Markdown that an ask wrote."`
	Output     string `json:"output,omitempty" jsonschema:"The part of a command's output that matters."`
	Failure    string `json:"failure,omitempty" jsonschema:"Why its last try did not succeed."`
	ApprovedBy string `json:"approved_by,omitempty"`
}

// steps is empty until the item's first run has read its workflow.
func (v Reader) steps(ctx context.Context, it Item) ([]ItemStep, error) {
	course, err := v.DB.GetCourse(ctx, it.ID)
	if err != nil && !db.Missing(err) {
		return nil, err
	}
	current := map[string]bool{}
	for _, step := range course.Next().Steps {
		current[step.Name] = true
	}
	return all(stepsOf(course.Plan), func(step Step) ItemStep {
		result := course.Results[step.Name]
		shown := ItemStep{
			Step: step, State: "pending", Summary: result.Summary, Document: result.Document, Output: result.Output, Failure: result.Failure, ApprovedBy: result.By,
		}
		switch {
		case result.State.Over():
			shown.State = string(result.State)
		case current[step.Name] && it.Status.Active():
			shown.State = "current"
		case current[step.Name] && it.Status.Stopped():
			shown.State = "stopped"
		}
		return shown
	}), nil
}

// CurrentStep is the step that an item is at.
func (v Reader) CurrentStep(ctx context.Context, it work.Item) (ItemStep, error) {
	steps, err := v.steps(ctx, Item{ID: it.ID, Status: it.Status})
	if at := slices.IndexFunc(steps, func(step ItemStep) bool { return step.Name == it.Step }); at >= 0 {
		return steps[at], err
	}
	return ItemStep{}, err
}
