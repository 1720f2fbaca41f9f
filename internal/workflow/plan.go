// Package workflow says what an issue's steps are and which comes next. It does no I/O:
// config reads the steps, item stores them and pipeline runs them.
package workflow

import (
	"slices"
	"time"
)

// Default is the workflow of the trigger label.
const Default = "issue"

// Kind is what a step does.
type Kind string

// The kinds of step.
const (
	Requirements Kind = "requirements"
	Implement    Kind = "implement"
	Publish      Kind = "publish"
	Ask          Kind = "ask"
	Edit         Kind = "edit"
	Run          Kind = "run"
	Approve      Kind = "approve"
	Sleep        Kind = "sleep"
	Parallel     Kind = "parallel"
)

// BuiltIn reports whether a step of this kind is written as its name alone.
func (k Kind) BuiltIn() bool { return k == Requirements || k == Implement || k == Publish }

// OnFailure is what follows once a step has failed all its tries. Empty means Stop.
type OnFailure string

// The values of on_failure.
const (
	Stop     OnFailure = "stop"
	Continue OnFailure = "continue"
	Mend     OnFailure = "mend"
)

// Plan is a workflow whose includes are written out and whose steps all have names.
// Items store it, so its JSON never changes its meaning.
type Plan struct {
	Name  string `json:"name"`
	Steps []Step `json:"steps"`
}

// Step is one step of a Plan.
type Step struct {
	Name string `json:"name"`
	Kind Kind   `json:"kind"`
	Text string `json:"text,omitempty"` // the prompt, the command or the question

	Approve     bool          `json:"approve,omitempty"` // of an ask's document
	Post        bool          `json:"post,omitempty"`
	Sleep       time.Duration `json:"sleep,omitempty"`
	Steps       []Step        `json:"steps,omitempty"` // of a parallel step
	Concurrency int           `json:"concurrency,omitempty"`
	// Trial marks a command whose changes are thrown away.
	Trial bool `json:"trial,omitempty"`
	Options
}

// Options are what any step takes. A zero field means factory's own setting.
type Options struct {
	Retry       int           `json:"retry,omitempty"` // tries after the first
	Timeout     time.Duration `json:"timeout,omitempty"`
	WhenChanged []string      `json:"when_changed,omitempty"`
	OnFailure   OnFailure     `json:"on_failure,omitempty"`
	Model       string        `json:"model,omitempty"`
	Effort      string        `json:"effort,omitempty"`
	Agent       string        `json:"agent,omitempty"`
}

// Members are the steps of a parallel step, and any other step itself.
func (s Step) Members() []Step {
	if s.Kind == Parallel {
		return s.Steps
	}
	return []Step{s}
}

// Changes reports whether the step is there to change the code.
func (s Step) Changes() bool {
	return s.Kind == Implement || s.Kind == Edit || s.Kind == Run && !s.Trial
}

// Judges reports whether the step's result is about the files that it saw, so that it has to run again if they change.
func (s Step) Judges() bool { return s.Kind == Run || s.Kind == Approve }

// Mendable reports whether the agent may change the code to mend the step's failure.
// For a step that judges nothing, `on_failure: mend` only tries it again.
func (s Step) Mendable() bool { return s.Judges() && s.OnFailure == Mend }

// guards reports whether nothing gets past the step without a person's approval.
func (s Step) guards() bool {
	asks := s.Kind == Requirements || s.Kind == Approve || s.Approve
	return asks && len(s.WhenChanged) == 0 && s.OnFailure != Continue
}

// All lists the steps that have results: those of a parallel step stand in its place.
func (p Plan) All() (all []Step) {
	for _, step := range p.Steps {
		all = append(all, step.Members()...)
	}
	return all
}

// Index is the place of the first step of a kind, or -1.
func (p Plan) Index(kind Kind) int {
	return slices.IndexFunc(p.Steps, func(step Step) bool { return step.Kind == kind })
}

// Builds reports whether any step may change the code.
func (p Plan) Builds() bool {
	return slices.ContainsFunc(p.All(), func(step Step) bool { return step.Changes() || step.Mendable() })
}

// Drafts reports whether the step at a place belongs to the time before anything is built.
func (p Plan) Drafts(at int) bool {
	if requirements := p.Index(Requirements); requirements >= 0 {
		return at <= requirements
	}
	return !p.Builds()
}

// PublishesUnapproved reports whether a pull request could open with no person having approved anything.
func (p Plan) PublishesUnapproved() bool {
	return p.Index(Publish) >= 0 && !slices.ContainsFunc(p.All(), Step.guards)
}
