package config

import (
	"cmp"
	"maps"
	"regexp"
	"slices"

	"github.com/atelier-works/factory/internal/work"
)

// Codex says how Codex is run.
type Codex struct {
	Command string `json:"command" format:"command" doc:"The program, as a name on PATH or a path."`
	Model   string `json:"model" format:"word" doc:"The model for all its work. Empty means gpt-6.1-sol."`
}

// ChosenModel is Model, or else one whose price factory knows, which Codex's own default need not be.
func (c Codex) ChosenModel() string { return cmp.Or(c.Model, "gpt-6.1-sol") }

// Agents says which agent does what.
type Agents struct {
	Requirements work.Agent `json:"requirements" enum:"claude,codex" doc:"It drafts requirements, and writes the documents of ask steps."`
	Implement    work.Agent `json:"implement" enum:"claude,codex" doc:"It implements, fixes and repairs."`
	Review       work.Agent `json:"review" enum:"claude,codex" doc:"It reviews, and makes the audit."`
}

// Uses reports whether a stage, or a step of the operator's own workflows, is given to an agent.
func (c *Config) Uses(agent work.Agent) bool {
	used := slices.Contains([]work.Agent{c.Agents.Requirements, c.Agents.Implement, c.Agents.Review}, agent) || givesSteps(c.Workflows, agent)
	for _, overrides := range c.PerRepo {
		used = used || givesSteps(overrides.Workflows, agent)
	}
	return used
}

func givesSteps(workflows map[string]Workflow, agent work.Agent) bool {
	var names func(Step) bool
	names = func(s Step) bool { return s.Agent == agent || slices.ContainsFunc(s.Parallel, names) }
	for _, w := range workflows {
		if slices.ContainsFunc(w.Steps, names) {
			return true
		}
	}
	return false
}

var (
	openAIModel    = regexp.MustCompile(`(?i)^(openai/)?(gpt-|o\d|codex-)`)
	anthropicModel = regexp.MustCompile(`(?i)claude|^(haiku|sonnet|opus|fable)`)
	// claudeAlias is a name that Claude Code replaces with a model's before it calls the provider.
	claudeAlias = regexp.MustCompile(`(?i)^(haiku|sonnet|opus|opusplan|fable|best|default)(\[1m\])?$`)
)

// AgentOfModel says whose model a repository or a workflow means by a name. No other agent is given it.
func (c *Config) AgentOfModel(name string) work.Agent {
	if name == c.Codex.ChosenModel() {
		return work.Codex
	}
	return makerOf(name)
}

func makerOf(model string) work.Agent {
	if openAIModel.MatchString(model) {
		return work.Codex
	}
	return work.Claude
}

func (d *decoder) checkCodex(codex Codex) {
	if anthropicModel.MatchString(codex.Model) {
		d.report(d.lines["codex.model"], "codex.model", "%s is one of Claude's models: write one like gpt-6.1-sol", quote(codex.Model))
	}
}

func (d *decoder) checkPrices(prices map[string]Price) {
	for _, model := range slices.Sorted(maps.Keys(prices)) {
		if key := "prices." + model; claudeAlias.MatchString(model) {
			d.report(d.lines[key], key, "%s is an alias, so its price would never apply: write the model's full name, like claude-sonnet-4-5-20250929", quote(model))
		}
	}
}
