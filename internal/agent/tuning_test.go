package agent

import (
	"testing"
	"time"

	"github.com/atelier-works/factory/internal/config"
	"github.com/atelier-works/factory/internal/workflow"
)

func TestTheNearestSettingTunesAnAgent(t *testing.T) {
	t.Parallel()
	cfg := config.Default()
	cfg.Claude.Effort = "medium"
	repo := config.RepoSettings{Model: "light", HeavyModel: "heavy", Effort: "low"}
	step := workflow.Step{Options: workflow.Options{Model: "own", Effort: "max", Timeout: time.Minute}}
	for _, c := range []struct {
		stages []string
		repo   config.RepoSettings
		step   workflow.Step
		model  string
		effort string
	}{
		{stages: []string{"implement", "fix", "repair"}, model: "sonnet", effort: "medium"},
		{stages: []string{"requirements", "ask", "review", "audit"}, model: "opus", effort: "medium"},
		{stages: []string{"implement", "fix", "repair"}, repo: repo, model: "light", effort: "low"},
		{stages: []string{"requirements", "ask", "review"}, repo: repo, model: "heavy", effort: "low"},
		{stages: []string{"review"}, repo: config.RepoSettings{Model: "light"}, model: "opus", effort: "medium"},
		{stages: []string{"implement", "ask"}, repo: repo, step: step, model: "own", effort: "max"},
	} {
		for _, stage := range c.stages {
			if got := TuningFor(stage, cfg, c.repo, c.step); got.Model != c.model || got.Effort != c.effort {
				t.Errorf("%s runs as %+v, want %s at %s", stage, got, c.model, c.effort)
			}
		}
	}
	if usual, own := TuningFor("ask", cfg, repo, workflow.Step{}), TuningFor("ask", cfg, repo, step); usual.Timeout != time.Hour || own.Timeout != time.Minute {
		t.Errorf("the timeouts are %s and %s", usual.Timeout, own.Timeout)
	}
}
