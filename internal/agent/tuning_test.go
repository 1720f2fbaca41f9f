package agent

import (
	"os"
	"testing"
	"time"

	"github.com/atelier-works/factory/internal/config"
	"github.com/atelier-works/factory/internal/db"
	"github.com/atelier-works/factory/internal/work"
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

func TestAnAgentGetsOnlyItsOwnModels(t *testing.T) {
	t.Parallel()
	cfg := config.Default()
	cfg.Claude.Effort, cfg.Codex.Model, cfg.Agents.Review = "medium", "in-house", work.Codex
	for _, c := range []struct {
		stage, ofRepo string
		step          workflow.Options
		want          string
	}{
		{"review", "opus", workflow.Options{}, "codex in-house "},
		{"audit", "gpt-5.5", workflow.Options{}, "codex gpt-5.5 "},
		{"requirements", "gpt-5.5", workflow.Options{Model: "in-house"}, "claude opus medium"},
		{"fix", "haiku", workflow.Options{Agent: "codex", Model: "opus", Effort: "low"}, "codex in-house low"},
		{"ask", "", workflow.Options{Agent: "codex", Model: "gpt-6-luna"}, "codex gpt-6-luna "},
	} {
		got := TuningFor(c.stage, cfg, config.RepoSettings{Model: c.ofRepo, HeavyModel: c.ofRepo}, workflow.Step{Options: c.step})
		if string(got.Agent)+" "+got.Model+" "+got.Effort != c.want {
			t.Errorf("%s runs as %+v, want %s", c.stage, got, c.want)
		}
	}
}

func TestAConversationIsResumedOnlyByItsOwnAgent(t *testing.T) {
	t.Parallel()
	place, last := Place{Conversations: t.TempDir()}, db.LastAgentRunRow{ID: 1, Agent: work.Claude, SessionID: "s", Outcome: "lost"}
	if err := os.MkdirAll(place.Conversations+"/claude/projects/p/s.jsonl", 0o700); err != nil {
		t.Fatal(err)
	}
	for agent, want := range map[work.Agent]bool{work.Claude: true, work.Codex: false} {
		if opened, err := new(Agent).enter(t.Context(), Task{Tuning: Tuning{Agent: agent}}, place, last, false); err != nil || opened.resume != want {
			t.Errorf("%s resumes Claude's conversation: %t, %v", agent, opened.resume, err)
		}
	}
}
