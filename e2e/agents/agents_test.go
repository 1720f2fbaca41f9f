// Package agents_test has Claude Code and Codex share the work on an issue.
package agents_test

import (
	"crypto/rand"
	"math"
	"net/http"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/atelier-works/factory/e2e/rig"
	"github.com/atelier-works/factory/internal/config"
	"github.com/atelier-works/factory/internal/sim/github"
	"github.com/atelier-works/factory/internal/sim/mcp"
	"github.com/atelier-works/factory/internal/sim/model"
	"github.com/atelier-works/factory/internal/sim/registry"
	"github.com/atelier-works/factory/internal/work"
)

func TestMain(m *testing.M) { rig.Main(m) }

var findsNothing = rig.Reply(`{"summary": "Fine.", "findings": [], "threads": []}`)

// haltsMidway hangs in the implementation and in the review, and finishes each when it is resumed.
func haltsMidway(c model.Conversation) []model.Step {
	switch {
	case !c.Resumed:
		return []model.Step{model.Bash(`echo "$GREETING" > greeting.txt`).Costs(0.25), model.Wait(nil)}
	case c.Stage == model.Review:
		return []model.Step{findsNothing}
	}
	return []model.Step{rig.Implements("done", "Adds the greeting.")}
}

func TestOneAgentImplementsAndTheOtherReviewsThroughAKill(t *testing.T) {
	t.Parallel()
	for maker, reviewer := range map[work.Agent]work.Agent{work.Claude: work.Codex, work.Codex: work.Claude} {
		t.Run(string(maker), func(t *testing.T) {
			t.Parallel()
			w := rig.New(t, rig.Options{Script: rig.Implementing(haltsMidway), Repo: github.RepoOptions{Files: github.Files{
				".factory.yaml": "env: {GREETING: hello}\nmodel: haiku\nheavy_model: haiku\n", "AGENTS.md": "Greet in lower case.",
			}}})
			w.AddCodex()
			w.CarryPulls()
			w.Config.Agents = config.Agents{Requirements: maker, Implement: maker, Review: reviewer}
			d, issue := w.Serve(), w.Label("Greet the reader", "We should say hello.")
			d.Approve(issue.Number)
			for _, stage := range []model.Stage{model.Implement, model.Review} {
				w.AwaitCount("agent_runs WHERE cost_usd >= 0.25 AND stage = '"+string(stage)+"'", 1)
				w.AwaitHeldAgent()
				d.AwaitSavedConversation()
				d.KillAndBury()
				d.Start()
			}
			made, pull := d.Await(issue.Number, work.PROpen), w.Repo.Pulls()[0]
			review := d.AwaitCycle(work.PRReview, pull.Number, 1, work.Reviewed)

			rig.Equal(t, "runs", rig.Outcomes(made)+", "+rig.Outcomes(review), "done lost done, lost done")
			rig.Equal(t, "greeting.txt", w.PushedFile("greeting.txt"), "hello\n")
			for stage, agent := range map[model.Stage]work.Agent{model.Implement: maker, model.Review: reviewer} {
				seen := w.Model.Conversations(stage)
				rig.Equal(t, "conversations to "+string(stage), len(seen), 1)
				rig.Equal(t, "who was asked to "+string(stage), seen[0].Agent, agent)
				rig.Contains(t, "the model", seen[0].Model, map[work.Agent]string{work.Claude: "haiku", work.Codex: "gpt-"}[agent])
				rig.Contains(t, "the prompt", seen[0].FirstPrompt, "Greet in lower case.")
			}
			if charged := made.CostUSD + review.CostUSD; math.Abs(charged-w.Model.USD()) > 1e-4 {
				t.Errorf("$%f was charged, but the models served $%f", charged, w.Model.USD())
			}
			rig.Equal(t, "the agents in the API", [2]work.Agent{made.Runs[2].Agent, review.Runs[1].Agent}, [2]work.Agent{maker, reviewer})
			rig.Contains(t, "the requirements", issue.Comments()[0].Body, "Drafted by "+maker.Title())
			rig.Contains(t, "the review", pull.Reviews()[0].Body, reviewer.Title()+" read")
			rig.Contains(t, "the log", d.Log(), maker.Title()+" is working on", reviewer.Title()+" is working on")
		})
	}
}

// The repository's workflow gives one draft to Codex, whose key is refused.
func TestOneAgentsOutageLeavesTheOtherAtWork(t *testing.T) {
	t.Parallel()
	var back atomic.Bool
	w := rig.New(t, rig.Options{
		Repo: github.RepoOptions{Files: github.Files{".factory.yaml": "workflows: {other: {model: opus, steps: [{requirements: {agent: codex}}]}}"}},
		Script: func(c model.Conversation) []model.Step {
			if c.Agent == work.Codex && !back.Load() {
				return []model.Step{model.Fail(http.StatusUnauthorized)}
			}
			return []model.Step{rig.Drafts("Greet the reader.")}
		},
	})
	w.AddCodex()
	d := w.Serve()
	waiting := w.Repo.OpenIssue(w.Maintainer, "Greet", "", "factory:other")
	rig.Contains(t, "the notice", d.AwaitNotice("codex_credential").Message, "OPENAI_API_KEY")
	d.AwaitDraft(w.Label("Wave", "").Number, 1)
	rig.Equal(t, "notices after Claude's success", len(d.Notices("codex_credential")), 1)

	back.Store(true)
	d.Stop()
	d.Start()
	rig.Equal(t, "Codex's runs", rig.Outcomes(d.AwaitDraft(waiting.Number, 1)), "credential_refused done")
	d.AwaitNoNotice("codex_credential")
}

func TestAReloadTakesWaitingWorkToTheOtherAgent(t *testing.T) {
	t.Parallel()
	w := rig.New(t, rig.Options{Script: func(c model.Conversation) []model.Step {
		if c.Agent == work.Codex {
			return []model.Step{model.NoCredit()}
		}
		return []model.Step{rig.Drafts("Greet the reader.")}
	}})
	w.AddCodex()
	w.Config.Agents.Requirements = work.Codex
	d, issue := w.Serve(), w.Label("Greet", "")
	reload := func() {
		d.WriteConfig()
		d.Signal(syscall.SIGHUP)
	}
	d.AwaitNotice("codex_account")

	w.Config.Codex.Model = "gpt-unpriced"
	reload()
	rig.Contains(t, "the notice", d.AwaitNotice("config_invalid").Message, "has no price")

	w.Config.Agents.Requirements = work.Claude
	reload()
	rig.Equal(t, "who drafted", d.AwaitDraft(issue.Number, 1).Runs[1].Agent, work.Claude)
	d.AwaitNoNotice("codex_account")
}

func TestCodexAloneInAnImageWithMCPServers(t *testing.T) {
	t.Parallel()
	token := "made-up-" + rand.Text()
	docs := mcp.Start(token)
	defer docs.Close()
	w := rig.New(t, rig.Options{Script: func(c model.Conversation) []model.Step {
		ask := model.Tool("mcp__docs__"+mcp.Tool, map[string]string{"variable": "greetings"})
		if c.Stage == model.Review {
			return []model.Step{ask, findsNothing}
		}
		return []model.Step{ask, model.Bash("echo /usr/bin/*"), rig.Drafts("Greet the reader.")}
	}})
	w.AddCodex()
	w.CarryPulls()
	image := rig.Must(w.NewRegistry().Push("acme/ci:1", registry.Image{Layers: []registry.Layer{w.System("sleep")}}))
	w.Repo.Commit(w.Maintainer, "main", "Name an image", github.Files{".factory.yaml": "image: " + image})
	delete(w.Env, "ANTHROPIC_API_KEY")
	w.Env["DOCS_TOKEN"], w.Config.Claude.Command = token, "no-such-claude"
	w.Config.Agents = config.Agents{Requirements: work.Codex, Implement: work.Codex, Review: work.Codex}
	w.Config.MCPServers = map[string]config.MCPServer{"docs": {URL: docs.URL, TokenEnv: "DOCS_TOKEN"}, "broken": {Command: "false"}}
	w.Config.PerRepo[rig.RepoName] = config.RepoOverrides{MCP: []string{"docs", "broken"}}
	d := w.Serve()

	examined := d.Try("doctor").Stdout
	rig.Contains(t, "doctor", examined, "version 0.", "OPENAI_API_KEY is accepted", "docs offers 1 tool", "broken does not start in the sandbox")
	rig.Lacks(t, "doctor", examined, "Claude")

	d.AwaitDraft(w.Label("Greet the reader", "").Number, 1)
	results := w.Model.Conversations(model.Requirements)[0].Results
	rig.Contains(t, "the tools' results", results[0].Text+results[1].Text, "found greetings", "/usr/bin/sleep")
	rig.Lacks(t, "the image's programs", results[1].Text, "/usr/bin/git")
	rig.Contains(t, "the notice", d.AwaitNotice("mcp_failed").Message, "MCP server broken. It did not start")

	w.Repo.Commit(w.Maintainer, "theirs", "Greet", github.Files{"greeting.txt": "hello\n"})
	theirs := w.Repo.OpenPull(w.Maintainer, github.PullOptions{Title: "Greet", Head: "theirs"})
	theirs.Label(w.Maintainer, w.Config.ReviewLabel)
	d.AwaitCycle(work.PRReview, theirs.Number, 1, work.Reviewed)
	rig.Lacks(t, "the review of someone else's pull request", w.Model.Conversations(model.Review)[0].Body, "found greetings")

	w.Config.Agents.Review = work.Claude
	d.WriteConfig()
	d.Signal(syscall.SIGHUP)
	rig.Contains(t, "the notice", d.AwaitNotice("config_invalid").Message, "Claude is not set up: no Claude credential")
	w.Config.Agents.Review = work.Codex

	d.Stop()
	w.Config.PerRepo[rig.RepoName] = config.RepoOverrides{MCP: []string{"docs"}}
	d.Start()
	d.AwaitNoNotice("mcp_failed")
}
