package agent

import (
	"cmp"
	"time"

	"github.com/atelier-works/factory/internal/config"
	"github.com/atelier-works/factory/internal/flow"
	"github.com/atelier-works/factory/internal/work"
	"github.com/atelier-works/factory/internal/workflow"
)

// Tuning is which agent does a task, and how.
type Tuning struct {
	Agent         work.Agent
	Model, Effort string
	Timeout       time.Duration
}

// Tuning is TuningFor with the config that a stage began with. Only the choice of the agent follows
// the live config, so that the operator can take work away from an agent that has an outage.
func (a *Agent) Tuning(r *flow.Run, stage string, repo config.RepoSettings, step workflow.Step) Tuning {
	began, now := TuningFor(stage, r.Config, repo, step), TuningFor(stage, a.config(), repo, step)
	if now.Agent != began.Agent {
		return now
	}
	return began
}

// TuningFor decides which agent does a stage's work, and how. A workflow's step wins over the repository's
// settings, and those over the config. Work outside a repository or a workflow passes zero values.
func TuningFor(stage string, cfg *config.Config, repo config.RepoSettings, step workflow.Step) Tuning {
	agent, ofRepo, usual := cfg.Agents.Requirements, repo.HeavyModel, Tuning{Model: cfg.Claude.HeavyModel, Effort: cfg.Claude.Effort}
	switch stage {
	case "implement", "fix", "repair":
		agent, ofRepo, usual.Model = cfg.Agents.Implement, repo.Model, cfg.Claude.Model
	case "review", "audit":
		agent = cfg.Agents.Review
	}
	if agent = cmp.Or(work.Agent(step.Agent), agent, work.Claude); agent == work.Codex {
		usual = Tuning{Model: cfg.Codex.ChosenModel()}
	}
	own := func(model string) string {
		if cfg.AgentOfModel(model) != agent {
			return ""
		}
		return model
	}
	return Tuning{
		Agent:   agent,
		Model:   cmp.Or(own(step.Model), own(ofRepo), usual.Model),
		Effort:  cmp.Or(step.Effort, repo.Effort, usual.Effort),
		Timeout: cmp.Or(step.Timeout, cfg.Claude.Timeout.Std()),
	}
}
