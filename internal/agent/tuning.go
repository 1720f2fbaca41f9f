package agent

import (
	"cmp"
	"time"

	"github.com/atelier-works/factory/internal/config"
	"github.com/atelier-works/factory/internal/workflow"
)

// Tuning is how a task's agent runs.
type Tuning struct {
	Model, Effort string
	Timeout       time.Duration
}

// TuningFor decides how the agent of a stage runs. A workflow's step wins over the repository's
// settings, and those over the config. Work outside a repository or a workflow passes zero values.
func TuningFor(stage string, cfg *config.Config, repo config.RepoSettings, step workflow.Step) Tuning {
	model := cmp.Or(repo.HeavyModel, cfg.Claude.HeavyModel)
	if editsCode(stage) {
		model = cmp.Or(repo.Model, cfg.Claude.Model)
	}
	return Tuning{
		Model:   cmp.Or(step.Model, model),
		Effort:  cmp.Or(step.Effort, repo.Effort, cfg.Claude.Effort),
		Timeout: cmp.Or(step.Timeout, cfg.Claude.Timeout.Std()),
	}
}

func editsCode(stage string) bool { return stage == "implement" || stage == "fix" || stage == "repair" }
