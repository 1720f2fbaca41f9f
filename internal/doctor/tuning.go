package doctor

import (
	"context"
	"fmt"
	"slices"

	"github.com/atelier-works/factory/internal/agent"
	"github.com/atelier-works/factory/internal/claude"
	"github.com/atelier-works/factory/internal/codex"
	"github.com/atelier-works/factory/internal/config"
	"github.com/atelier-works/factory/internal/work"
	"github.com/atelier-works/factory/internal/workflow"
)

// ownChoices warns of each agent and model that a repository or a workflow chooses, and that would stop an item.
func (e *exam) ownChoices(ctx context.Context, settings config.RepoSettings) (verdicts []Verdict) {
	for _, tuning := range tuningsIn(e.Config, settings) {
		var err error
		if !e.Config.Uses(tuning.Agent) { // the others have been examined
			err = e.checkSetUp(ctx, tuning.Agent)
		}
		if err == nil && tuning.Agent == work.Codex && tuning.Model != e.Config.Codex.ChosenModel() {
			err = codex.CheckPrice(tuning.Model, agent.Prices(e.Config))
		}
		if err != nil {
			cause, remedy := work.CauseAndRemedy(err)
			verdicts = append(verdicts, warning(fmt.Sprintf("work for %s on %s would stop: %s", tuning.Agent.Title(), tuning.Model, cause), remedy))
		}
	}
	return verdicts
}

// tuningsIn lists the agents that a repository's work goes to, once with each of their models.
func tuningsIn(cfg *config.Config, settings config.RepoSettings) (all []agent.Tuning) {
	add := func(stage string, step workflow.Step) {
		full := agent.TuningFor(stage, cfg, settings, step)
		if tuning := (agent.Tuning{Agent: full.Agent, Model: full.Model}); !slices.Contains(all, tuning) {
			all = append(all, tuning)
		}
	}
	add("review", workflow.Step{})
	stages := map[workflow.Kind]string{workflow.Requirements: "requirements", workflow.Ask: "ask", workflow.Implement: "implement", workflow.Edit: "implement"}
	for _, offer := range cfg.Offers(settings) {
		for _, step := range offer.Steps {
			for _, member := range step.Members() {
				if stage, asks := stages[member.Kind]; asks {
					add(stage, member)
				}
			}
		}
	}
	return all
}

func (e *exam) checkSetUp(ctx context.Context, name work.Agent) (err error) {
	if name == work.Codex {
		if _, err = e.OpenCodex(); err == nil {
			_, err = codex.CLI.Find(e.Config.Codex.Command)
		}
	} else if _, err = e.OpenProvider(ctx); err == nil {
		_, err = claude.CLI.Find(e.Config.Claude.Command)
	}
	return err
}
