package config

import (
	"cmp"
	_ "embed"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/atelier-works/factory/internal/workflow"
)

//go:embed workflows.yaml
var builtInYAML []byte

var builtIn = sync.OnceValue(func() map[string]Workflow { return must(ParseRepoSettings(builtInYAML)).Workflows })

// Where a workflow comes from, beside RepoFile.
const (
	fromFactory  = "built in"
	fromOperator = "config"
	fromPerRepo  = "per_repo"
)

// workflowsOver lays the workflows of each place over those of the one before, by name. Each has its label.
func (c *Config) workflowsOver(file, perRepo map[string]Workflow) map[string]Workflow {
	all := map[string]Workflow{}
	for i, layer := range []map[string]Workflow{builtIn(), c.Workflows, file, perRepo} {
		for name, w := range layer {
			if w.onlySchedules() {
				all[name] = w.scheduling(all[name])
				continue
			}
			w.From = []string{fromFactory, fromOperator, RepoFile, fromPerRepo}[i]
			w.Label = cmp.Or(w.Label, all[name].Label, c.usualLabel(name))
			all[name] = w
		}
	}
	for name, w := range all {
		// A config that is older than the built-in workflows may have a use for their labels.
		taken := strings.EqualFold(w.Label, c.ReviewLabel) || strings.EqualFold(w.Label, c.FixLabel)
		if w.From == fromFactory && (taken || utf8.RuneCountInString(w.Label) > maxLabel) {
			w.Label = ""
			all[name] = w
		}
	}
	return all
}

func (c *Config) usualLabel(name string) string {
	switch name {
	case workflow.Default:
		return c.TriggerLabel
	case "answer":
		return c.TriggerLabel + ":ask"
	}
	return c.TriggerLabel + ":" + name
}

// namesOf lists the default workflow first.
func namesOf(all map[string]Workflow) []string {
	others := slices.DeleteFunc(slices.Sorted(maps.Keys(all)), func(name string) bool { return name == workflow.Default })
	return append([]string{workflow.Default}, others...)
}

// Offer is a workflow that is in force.
type Offer struct {
	workflow.Plan
	Label, Description, From string
	// Refusal says why no item may run it, if none may.
	Refusal string
	// Schedule is nil unless one starts it, with an issue of that Title.
	Schedule *Cron
	Title    string
}

// Offers lists the workflows of settings that ForRepo or ReadRepoFile returned.
func (c *Config) Offers(settings RepoSettings) (offers []Offer) {
	for _, name := range namesOf(settings.Workflows) {
		w := settings.Workflows[name]
		plan, flaw := planOf(settings.Workflows, name)
		offer := Offer{Plan: plan, Label: w.Label, Description: w.Description, From: w.From, Schedule: w.Schedule, Title: w.Title}
		if offer.Name = name; w.onlySchedules() {
			offer.Refusal = undefined
		} else if flaw != nil {
			offer.Refusal = flaw.message
		} else if !c.Approval.SelfApproval && plan.PublishesUnapproved() {
			offer.Refusal = unapproved
		}
		offers = append(offers, offer)
	}
	return offers
}

const unapproved = "it would publish without an approval, and approval.self_approval is off: " +
	"add requirements or an approve step, with neither when_changed nor on_failure: continue"

// Plan returns the workflow of a name, or why it cannot be run.
func (c *Config) Plan(settings RepoSettings, name string) (workflow.Plan, error) {
	for _, offer := range c.Offers(settings) {
		switch {
		case offer.Name != name:
		case offer.Refusal != "":
			return workflow.Plan{}, fmt.Errorf("the workflow %s is refused: %s", name, offer.Refusal)
		default:
			return offer.Plan, nil
		}
	}
	return workflow.Plan{}, fmt.Errorf("there is no workflow %s: the choices are %s", quote(name), strings.Join(namesOf(settings.Workflows), ", "))
}

// WorkflowOf names the workflow that a label on an issue starts, under a key of per_repo.
// Unless it is sure, the label only looks like one, and it takes the repository's own file to tell.
func (c *Config) WorkflowOf(label, perRepoKey string) (name string, sure bool) {
	all := c.ForRepo(perRepoKey, RepoSettings{}).Workflows
	for name, w := range all {
		if strings.EqualFold(w.Label, label) {
			return name, true
		}
	}
	name, prefixed := strings.CutPrefix(strings.ToLower(label), strings.ToLower(c.TriggerLabel)+":")
	if !prefixed || !namePattern.MatchString(name) || strings.EqualFold(label, c.ReviewLabel) || strings.EqualFold(label, c.FixLabel) {
		return "", false
	}
	return name, false
}

// HasWorkflowsPerRepo reports whether a label's meaning may depend on the key of per_repo.
func (c *Config) HasWorkflowsPerRepo() bool {
	return slices.ContainsFunc(slices.Collect(maps.Values(c.PerRepo)), func(o RepoOverrides) bool { return len(o.Workflows) > 0 })
}

// WorkflowLabels lists the labels of the built-in workflows and the operator's, for any repository.
func (c *Config) WorkflowLabels() (labels []string) {
	for _, key := range append(c.PerRepoKeys(), "") {
		for _, w := range c.ForRepo(key, RepoSettings{}).Workflows {
			labels = append(labels, w.Label)
		}
	}
	slices.Sort(labels)
	return slices.DeleteFunc(slices.Compact(labels), func(label string) bool { return label == "" })
}

// checkWorkflows reports what is wrong with a set of workflows. Those that come from the file at hand are under prefix.
func (d *decoder) checkWorkflows(c *Config, all map[string]Workflow, from, prefix string) {
	known := len(d.problems)
	labelled := map[string]string{strings.ToLower(c.ReviewLabel): "review_label", strings.ToLower(c.FixLabel): "fix_label"}
	// What is only scheduled may be defined in a file that is not at hand.
	names := slices.DeleteFunc(namesOf(all), func(name string) bool { return all[name].onlySchedules() })
	// This file's come last, so that it is they that are blamed for a label that is taken.
	own := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return all[name].From != from })
	others := slices.DeleteFunc(names, func(name string) bool { return all[name].From == from })
	for _, name := range others {
		labelled[strings.ToLower(all[name].Label)] = "the workflow " + name
	}
	for _, name := range own {
		w, key := all[name], join(prefix, name)
		report := func(within, message string) {
			d.report(cmp.Or(d.lines[join(key, within)], d.lines[key]), join(key, within), "%s", message)
		}
		switch plan, flaw := planOf(all, name); {
		case flaw != nil:
			report(flaw.key, flaw.message)
		case name == workflow.Default && w.Label != c.TriggerLabel:
			report("label", "this workflow's label is trigger_label: set that instead")
		case labelled[strings.ToLower(w.Label)] != "":
			report("label", fmt.Sprintf("%s is also the label of %s: rename the workflow, or have the operator give it another label",
				quote(w.Label), labelled[strings.ToLower(w.Label)]))
		case utf8.RuneCountInString(w.Label) > maxLabel:
			report("label", fmt.Sprintf("%s is too long for a label: shorten the workflow's name", quote(w.Label)))
		case d.operator && !c.Approval.SelfApproval && plan.PublishesUnapproved():
			report("steps", unapproved)
		}
		labelled[strings.ToLower(w.Label)] = "the workflow " + name
	}
	for _, name := range others {
		if _, flaw := planOf(all, name); flaw != nil && len(d.problems) == known {
			d.report(d.lines[prefix], prefix, "these break the workflow %s, which includes one of them: %s", name, flaw.message)
		}
	}
}
