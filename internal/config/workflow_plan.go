package config

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/atelier-works/factory/internal/workflow"
)

// planFlaw is why a workflow has no plan.
type planFlaw struct {
	key     string // within the workflow, like steps[2]
	message string
}

// planner writes out one workflow.
type planner struct {
	all  map[string]Workflow
	keys map[string]string // where each step is written, by its name
}

func planOf(all map[string]Workflow, name string) (workflow.Plan, *planFlaw) {
	p := planner{all: all, keys: map[string]string{}}
	if len(all[name].Steps) == 0 {
		return workflow.Plan{}, &planFlaw{"steps", "the workflow has no steps: list some, like [implement, publish]"}
	}
	steps, flaw := p.expand(all[name].Steps, place{key: "steps", within: []string{name}, options: workflow.Options{Model: all[name].Model}})
	if flaw != nil {
		return workflow.Plan{}, flaw
	}
	plan := workflow.Plan{Name: name, Steps: steps}
	plan.MarkTrials()
	if flaw, flawed := plan.Flaw(); flawed {
		return plan, &planFlaw{p.keys[flaw.Step], "step " + flaw.Step + ": " + flaw.Message}
	}
	return plan, nil
}

// place is where a list of steps stands.
type place struct {
	key     string
	within  []string         // the workflows that lead here, outermost first
	options workflow.Options // for the steps that set none
}

// keyOf blames what an included workflow holds on the step that includes it, which is in the file at hand.
func (at place) keyOf(i int) string {
	if len(at.within) > 1 {
		return at.key
	}
	return fmt.Sprintf("%s[%d]", at.key, i)
}

func (p *planner) expand(written []Step, at place) (steps []workflow.Step, flaw *planFlaw) {
	for i, s := range written {
		inner := place{key: at.keyOf(i), within: at.within, options: s.over(at.options)}
		var more []workflow.Step
		if s.Workflow != "" {
			more, flaw = p.include(s.Workflow, inner)
		} else {
			more, flaw = p.step(s, inner)
		}
		if flaw != nil {
			return nil, flaw
		}
		steps = append(steps, more...)
	}
	return steps, nil
}

func (p *planner) include(name string, at place) ([]workflow.Step, *planFlaw) {
	other, known := p.all[name]
	switch at.within = append(slices.Clone(at.within), name); {
	case !known:
		return nil, &planFlaw{at.key, fmt.Sprintf("there is no workflow %s: write one of %s", quote(name), strings.Join(namesOf(p.all), ", "))}
	case slices.Index(at.within, name) < len(at.within)-1:
		return nil, &planFlaw{at.key, fmt.Sprintf("%s includes itself (%s): write its steps out instead", name, strings.Join(at.within, " > "))}
	case len(other.Steps) == 0:
		return nil, &planFlaw{at.key, name + " has no steps: list some there"}
	}
	at.options.Model = cmp.Or(at.options.Model, other.Model)
	return p.expand(other.Steps, at)
}

func (p *planner) step(s Step, at place) (_ []workflow.Step, flaw *planFlaw) {
	step := workflow.Step{Kind: s.kinds()[0], Text: s.text(), Post: s.Post, Sleep: s.Sleep.Std(), Concurrency: s.Concurrency, Options: at.options}
	if step.Kind == workflow.Ask {
		step.Approve, _ = parseBool(s.Approve) // left out, it is false
	}
	step.Name = cmp.Or(s.Name, s.Step)
	if _, taken := p.keys[step.Name]; taken {
		return nil, &planFlaw{at.key, fmt.Sprintf("the name %s is used twice: give one of the two steps another", step.Name)}
	}
	for n := 1; step.Name == "" || p.keys[step.Name] != ""; n++ {
		step.Name = strings.TrimSuffix(fmt.Sprintf("%s-%d", step.Kind, n), "-1")
	}
	if p.keys[step.Name] = at.key; len(p.keys) > workflow.MaxSteps {
		return nil, &planFlaw{at.key, fmt.Sprintf("the workflow has more than %d steps, with those that it includes: join some, or drop some", workflow.MaxSteps)}
	}
	if len(at.within) == 1 {
		at.key += ".parallel"
	}
	step.Steps, flaw = p.expand(s.Parallel, at)
	return []workflow.Step{step}, flaw
}

// over returns the step's options, with those around it for the ones that it leaves out.
func (s Step) over(around workflow.Options) workflow.Options {
	options := workflow.Options{
		Retry: cmp.Or(s.Retry, around.Retry), Timeout: cmp.Or(s.Timeout.Std(), around.Timeout), WhenChanged: s.WhenChanged,
		OnFailure: cmp.Or(workflow.OnFailure(s.OnFailure), around.OnFailure), Model: cmp.Or(s.Model, around.Model), Effort: cmp.Or(s.Effort, around.Effort),
		Agent: cmp.Or(string(s.Agent), around.Agent),
	}
	if len(options.WhenChanged) == 0 {
		options.WhenChanged = around.WhenChanged
	}
	return options
}
