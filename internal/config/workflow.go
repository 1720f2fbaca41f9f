package config

import (
	"reflect"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/atelier-works/factory/internal/work"
	"github.com/atelier-works/factory/internal/workflow"
)

// Workflow is a list of steps as it is written.
type Workflow struct {
	Steps       []Step `json:"steps" doc:"The steps, in order."`
	Label       string `json:"label,omitzero" format:"label" only:"operator" doc:"The label that starts it. Empty means trigger_label, a colon and its name."`
	Description string `json:"description,omitzero" format:"line" doc:"What it is for, in one line."`
	Model       string `json:"model,omitzero" format:"word" doc:"The model for all its steps."`

	Schedule *Cron  `json:"schedule,omitzero" only:"operator" doc:"Under per_repo, a cron line. Each firing files an issue and starts the workflow on it."`
	Title    string `json:"title,omitzero" format:"line" only:"operator" doc:"The title of that issue."`
	Body     string `json:"body,omitzero" format:"prose" only:"operator" doc:"The text of that issue."`

	// From names the file that defines it, once several have been laid over each other.
	From string `json:"-"`
}

// Step is one step as it is written. One of the keys from step to workflow says what it does.
type Step struct {
	Name     string   `json:"name,omitzero" format:"name" doc:"What people and later steps know it by. Empty means its kind."`
	Step     string   `json:"step,omitzero" enum:"requirements,implement,publish" doc:"A built-in step. Without options, its name alone will do."`
	Ask      string   `json:"ask,omitzero" format:"prose" doc:"A prompt. The agent reads, and writes a document."`
	Edit     string   `json:"edit,omitzero" format:"prose" doc:"A prompt. The agent changes the code, on top of the work so far."`
	Run      string   `json:"run,omitzero" format:"shell" doc:"A command that runs in the sandbox. What it changes is inspected and committed."`
	Approve  string   `json:"approve,omitzero" format:"prose" or:"boolean" doc:"A question for a person, who is shown the work so far. Beside ask, true has the document approved."`
	Sleep    Duration `json:"sleep,omitzero" doc:"How long to wait."`
	Parallel []Step   `json:"parallel,omitzero" doc:"ask and run steps that go side by side and change nothing."`
	Workflow string   `json:"workflow,omitzero" format:"name" doc:"Another workflow, whose steps run here."`

	Post        bool       `json:"post,omitzero" doc:"Whether the document of an ask is put on the issue."`
	Concurrency int        `json:"concurrency,omitzero" min:"1" doc:"How many of the parallel steps run at once. Unset, all do."`
	Retry       int        `json:"retry,omitzero" max:"10" doc:"How many more tries the step gets if it fails."`
	Timeout     Duration   `json:"timeout,omitzero" doc:"The longest that its command, a run of its agent or its wait for a person may take."`
	WhenChanged []string   `json:"when_changed,omitzero" format:"pattern" doc:"The step is skipped unless the work so far changes one of these paths."`
	OnFailure   string     `json:"on_failure,omitzero" enum:"stop,continue,mend" doc:"What follows its last try: a stop, the next step, or mending by the agent and another try."`
	Model       string     `json:"model,omitzero" format:"word" doc:"The model of its agent."`
	Effort      string     `json:"effort,omitzero" enum:"low,medium,high,xhigh,max" doc:"How hard that model thinks."`
	Agent       work.Agent `json:"agent,omitzero" enum:"claude,codex" doc:"Its [agent](agents.md). Unset, the one that agents names for such work."`
}

var builtInSteps = []string{string(workflow.Requirements), string(workflow.Implement), string(workflow.Publish)}

// includes is the kind of a step that stands for another workflow's. No plan holds one.
const includes workflow.Kind = "workflow"

const stepKinds = "requirements, implement or publish, or a key ask, edit, run, approve, sleep, parallel or workflow"

// kinds lists all that the step claims to be. A sound one has one.
func (s Step) kinds() (kinds []workflow.Kind) {
	for kind, is := range map[workflow.Kind]bool{
		workflow.Kind(s.Step): s.Step != "", workflow.Ask: s.Ask != "", workflow.Edit: s.Edit != "", workflow.Run: s.Run != "",
		workflow.Approve: s.Approve != "" && s.Ask == "", workflow.Sleep: s.Sleep != 0, workflow.Parallel: s.Parallel != nil, includes: s.Workflow != "",
	} {
		if is {
			kinds = append(kinds, kind)
		}
	}
	slices.Sort(kinds)
	return kinds
}

// step reads a Step. A built-in one may also be its bare name, or that name as a key over its options.
func (d *decoder) step(node *yaml.Node, target reflect.Value, key string) {
	step, known := target.Addr().Interface().(*Step), len(d.problems)
	isBuiltIn := func(name *yaml.Node) bool { return slices.Contains(builtInSteps, fold(name.Value)) }
	switch {
	case node.Kind == yaml.ScalarNode && isBuiltIn(node):
		step.Step = fold(node.Value)
	case node.Kind == yaml.ScalarNode:
		d.report(node.Line, key, "%s is not a step: write %s", quote(node.Value), stepKinds)
	case node.Kind == yaml.MappingNode && len(node.Content) == 2 && isBuiltIn(node.Content[0]):
		if step.Step = fold(node.Content[0].Value); !isNull(node.Content[1]) {
			d.section(node.Content[1], target, key)
		}
	default:
		if d.section(node, target, key); len(step.kinds()) == 0 && slices.Contains(builtInSteps, step.Name) {
			step.Step = step.Name
		}
	}
	if message := step.flaw(); message != "" && len(d.problems) == known {
		d.report(node.Line, key, "%s", message)
	}
}

// flaw says what is wrong with a step by itself, and what to do.
func (s Step) flaw() string {
	kinds := s.kinds()
	if len(kinds) == 0 {
		return "the step does not say what it does: write " + stepKinds
	}
	_, notBool := parseBool(s.Approve)
	cannotShare := func(member Step) bool { return member.Ask == "" && member.Run == "" }
	switch kind := kinds[0]; {
	case len(kinds) > 1 && kind == workflow.Approve:
		return "approve goes only with ask: put a step \"approve: QUESTION\" after this one"
	case len(kinds) > 1:
		return "one step cannot be both " + string(kind) + " and " + string(kinds[1]) + ": start a new one with a dash"
	case kind == workflow.Ask && s.Approve != "" && notBool != nil:
		return "beside ask, approve is true or false: put a question in a step of its own"
	case kind == workflow.Approve && notBool == nil:
		return "by itself, approve is a question: write one, like \"approve: Ready to publish?\""
	case s.Post && kind != workflow.Ask:
		return "only an ask has a document to post: remove post"
	case s.Concurrency != 0 && kind != workflow.Parallel:
		return "concurrency goes only with parallel: remove it"
	case kind == workflow.Parallel && (len(s.Parallel) == 0 || slices.ContainsFunc(s.Parallel, cannotShare)):
		return "parallel holds ask and run steps, and no others: move the rest out of it"
	case s.Agent != "" && s.Model != "" && makerOf(s.Model) != s.Agent:
		return quote(s.Model) + " is not one of " + s.Agent.Title() + "'s models: write one that is, or remove model to get the config's"
	case len(s.Ask)+len(s.Edit)+len(s.Approve) > maxPromptBytes:
		return "its text is longer than 20,000 bytes: put the rest in a file of the repository, and name that"
	}
	return ""
}

const maxPromptBytes = 20000

// text is the prompt, the command or the question.
func (s Step) text() string {
	if s.Ask != "" {
		return strings.TrimSpace(s.Ask)
	}
	return strings.TrimSpace(s.Edit + s.Run + s.Approve)
}
