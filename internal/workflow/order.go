package workflow

import (
	"fmt"
	"slices"
)

// MaxSteps bounds a workflow with its includes written out.
const MaxSteps = 30

// Flaw is why a plan cannot run.
type Flaw struct {
	Step    string // the name of the step to correct
	Message string // the cause, then the remedy
}

// Flaw returns the first thing that is wrong with the order of the steps.
func (p Plan) Flaw() (Flaw, bool) {
	seen, changed := map[Kind]string{}, false
	for at, top := range p.Steps {
		drafting := at <= p.Index(Requirements)
		for _, step := range top.Members() {
			var message string
			switch {
			case seen[Publish] != "":
				message = "it comes after publish, which ends a workflow: move it before publish"
			case seen[step.Kind] != "" && slices.Contains([]Kind{Requirements, Implement}, step.Kind):
				message = fmt.Sprintf("a workflow has one %s step, and this one has two: use ask or edit for the second", step.Kind)
			case step.Kind == Publish && !changed:
				message = "publish comes before any change: put implement, edit or run before it"
			case drafting && step.Changes():
				message = "it would change code before the requirements are approved: move it after requirements"
			case drafting && step.Mendable():
				message = "mending would change code before the requirements are approved: move it after requirements, or use another on_failure"
			case len(step.WhenChanged) > 0 && !changed:
				message = "nothing has been changed by then, so when_changed would always skip it: move it after implement, edit or run"
			}
			if message != "" {
				return Flaw{Step: step.Name, Message: message}, true
			}
			seen[step.Kind], changed = step.Name, changed || step.Changes()
		}
	}
	return Flaw{}, false
}

// MarkTrials has the commands that may not change anything throw their changes away:
// those that run side by side, and those that come before the requirements.
func (p Plan) MarkTrials() {
	for at := range p.Steps {
		step := &p.Steps[at]
		step.Trial = step.Kind == Run && at < p.Index(Requirements)
		for i := range step.Steps {
			step.Steps[i].Trial = step.Steps[i].Kind == Run
		}
	}
}
