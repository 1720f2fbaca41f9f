package doctor

import (
	"context"
	"errors"
	"slices"
	"testing"

	"github.com/atelier-works/factory/internal/config"
	"github.com/atelier-works/factory/internal/provider"
	"github.com/atelier-works/factory/internal/work"
)

func TestARepositorysOwnAgentsAndModelsAreExamined(t *testing.T) {
	t.Parallel()
	cfg := config.Default()
	cfg.Agents = config.Agents{Requirements: work.Codex, Implement: work.Codex, Review: work.Codex}
	e := &exam{Doctor: &Doctor{Config: cfg, OpenProvider: func(context.Context) (*provider.Provider, error) {
		return nil, errors.New("no Claude credential")
	}}}
	settings := cfg.ForRepo("acme/app", config.RepoSettings{
		Model: "gpt-9", HeavyModel: "gpt-6-luna",
		Workflows: map[string]config.Workflow{"second": {Steps: []config.Step{{Ask: "Why?", Agent: work.Claude}}}},
	})
	var got []string
	for _, verdict := range e.ownChoices(t.Context(), settings) {
		got = append(got, verdict.Detail)
	}
	want := []string{
		`work for Codex on gpt-9 would stop: the model "gpt-9" has no price, so no budget could hold Codex`,
		"work for Claude on opus would stop: no Claude credential",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
