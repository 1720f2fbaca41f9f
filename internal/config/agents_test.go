package config

import (
	"slices"
	"strings"
	"testing"

	"github.com/atelier-works/factory/internal/work"
)

func TestAnAgentIsUsedIfAStageOrAStepNamesIt(t *testing.T) {
	for text, want := range map[string][2]bool{
		"":                        {true, false},
		"agents: {review: Codex}": {true, true},
		"agents: {requirements: codex, implement: codex, review: codex}":                       {false, true},
		"per_repo: {a/b: {workflows: {w: {steps: [{parallel: [{ask: Why, agent: codex}]}]}}}}": {true, true},
	} {
		cfg, err := Parse("factory.yaml", []byte(text))
		if err != nil || [2]bool{cfg.Uses(work.Claude), cfg.Uses(work.Codex)} != want {
			t.Errorf("%q: want Claude and Codex used as %v; %v", text, want, err)
		}
	}
}

func TestAnMCPServerIsKeptAsItWasWritten(t *testing.T) {
	cfg, err := Parse("factory.yaml", []byte(`
mcp_servers:
  docs: {url: "https://docs.test/mcp/?set=a", token_env: DOCS_TOKEN}
  local: {command: npx, args: [-v, "a b, c", -v]}
per_repo: {a/b: {mcp: [docs]}}`))
	if err != nil {
		t.Fatal(err)
	}
	if cfg.MCPServers["docs"].URL != "https://docs.test/mcp/?set=a" || !slices.Equal(cfg.MCPServers["local"].Args, []string{"-v", "a b, c", "-v"}) {
		t.Errorf("servers %+v", cfg.MCPServers)
	}
	if own, other := cfg.ForRepo("a/b", RepoSettings{}), cfg.ForRepo("a/c", RepoSettings{}); len(own.MCP) != 1 || len(other.MCP) != 0 {
		t.Errorf("a/b gets %v, and a/c %v", own.MCP, other.MCP)
	}
}

func TestMistakesAboutAgentsAreNamed(t *testing.T) {
	for text, want := range map[string]string{
		"agents: {review: gemini}": "claude",
		"codex: {model: opus}":     "one of Claude's models",
		"workflows: {w: {steps: [{ask: Why, agent: codex, model: opus}]}}":     "not one of Codex's models",
		"workflows: {w: {steps: [{ask: Why, agent: claude, model: gpt-5.5}]}}": "not one of Claude's models",
		"mcp_servers: {a: {}}":                                  "give it url, or command",
		"mcp_servers: {a: {command: x, token_env: T}}":          "no secret goes",
		"mcp_servers: {a: {url: 'https://me:pw@docs.test/'}}":   "use token_env",
		"mcp_servers: {a: {url: https://docs.test, args: [x]}}": "args go only with command",
		"per_repo: {a/b: {mcp: [docs]}}":                        "list it under mcp_servers",
	} {
		if _, err := Parse("factory.yaml", []byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v, want %q", text, err, want)
		}
	}
	if _, err := ParseRepoSettings([]byte("mcp: [docs]")); err == nil || !strings.Contains(err.Error(), "only the operator") {
		t.Errorf("a repository named a server: %v", err)
	}
}
