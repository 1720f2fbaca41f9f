package harness_test

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/atelier-works/factory/internal/gateway"
	"github.com/atelier-works/factory/internal/harness"
	"github.com/atelier-works/factory/internal/harness/harnesstest"
	"github.com/atelier-works/factory/internal/sandbox"
	"github.com/atelier-works/factory/internal/sim/mcp"
	"github.com/atelier-works/factory/internal/sim/model"
	"github.com/atelier-works/factory/internal/work"
)

func TestMain(m *testing.M) {
	sandbox.RunHelper()
	mcp.ServeIfAsked()
	os.Exit(m.Run())
}

var finish = model.Output(harnesstest.Answer{Verdict: "ok"})

// forEachAgent runs a test with the real program of each driver.
func forEachAgent(t *testing.T, test func(*testing.T, work.Agent)) {
	t.Helper()
	t.Parallel()
	for _, agent := range []work.Agent{work.Claude, work.Codex} {
		t.Run(string(agent), func(t *testing.T) {
			t.Parallel()
			test(t, agent)
		})
	}
}

func transcriptOf(r *harnesstest.Rig) (transcript string) {
	for _, e := range harnesstest.EventsOf[harness.Entry](r) {
		transcript += fmt.Sprintf("%s|%s|%s|%t|%s\n", e.Kind, e.Tool, e.Summary, e.IsError, e.Text)
	}
	return transcript
}

func wantAll(t *testing.T, what, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%s lacks %q:\n%s", what, part, text)
		}
	}
}

func TestRunEditsAndReports(t *testing.T) {
	forEachAgent(t, func(t *testing.T, agent work.Agent) {
		r := harnesstest.New(t, agent, model.Always(
			model.Write("a.txt", "hello\n").Saying("I will start with a file."),
			model.Edit("a.txt", "hello", "bye").Using(gateway.Tokens{Input: 1000, Output: 200, CacheRead: 5000, CacheWrite: 700}),
			model.Bash("cat a.txt note\nexit 3"),
			finish,
		))
		r.Effort, r.Sandbox.Project = "high", "app"
		harnesstest.WriteFile(t, r.Path("note"), "\x1b[31m"+r.Credential)
		result := r.Run(harness.Done)

		if reply, err := harnesstest.SchemaOf[harnesstest.Answer](t).Decode(result.Output); err != nil || reply.Verdict != "ok" {
			t.Errorf("reply %+v, %v", reply, err)
		}
		if text, _ := os.ReadFile(r.Path("a.txt")); string(text) != "bye\n" {
			t.Errorf("a.txt holds %q", text)
		}
		if start, _ := r.Events[0].(harness.Start); start.Model != r.Seen().Model || start.Version == "" {
			t.Errorf("first event %+v, want a start with a version and the model %s", r.Events[0], r.Seen().Model)
		}
		usages, tokens := harnesstest.EventsOf[harness.Usage](r), gateway.Tokens{Input: 4000, Output: 800, CacheRead: 5000, CacheWrite: 700}
		if result.Turns != 4 || result.Usage.Tokens != tokens || usages[len(usages)-1] != result.Usage || len(result.RefusedHosts) > 0 {
			t.Errorf("result %+v after usage events %+v", result, usages)
		}
		harnesstest.WantUSD(t, "the cost", result.Usage.EstimatedUSD, r.Server.USD())
		shell := map[work.Agent]string{work.Claude: "Bash", work.Codex: "Shell"}[agent]
		wantAll(t, "the transcript", transcriptOf(r), "text|||false|I will start with a file.", "a.txt|false|",
			"tool_call|"+shell+"|"+shell+" cat a.txt note exit 3|false|", "tool_result|"+shell+"||true|Exit code 3\nbye\n[secret]",
			"tool_call|"+work.ReplyTool+"|")
		wantAll(t, "the request", r.Seen().Body, `"effort":"high"`)
		wantAll(t, "the message", result.Message, agent.Title())
	})
}

func TestOutcomes(t *testing.T) {
	type (
		steps = []model.Step
		rig   = harnesstest.Rig
	)
	look, invalid := model.Read("missing"), model.Output(struct{}{})
	tests := map[string]struct {
		steps    steps
		setup    func(*rig)
		want     harness.Outcome
		requests int // the most that may reach the model, if that matters
	}{
		"prose only":        {steps{model.Text("All done.")}, nil, harness.NoOutput, 2},
		"prose once":        {steps{model.Text("All done."), finish}, nil, harness.Done, 2},
		"always invalid":    {slices.Repeat(steps{invalid}, 10), nil, harness.NoOutput, 0},
		"too many turns":    {steps{look, look, look, finish}, func(r *rig) { r.MaxTurns = 2 }, harness.MaxTurns, 2},
		"too dear":          {steps{look.Costs(3), look.Costs(3), finish}, nil, harness.BudgetCap, 2},
		"too slow":          {steps{model.Wait(nil)}, func(r *rig) { r.Timeout = time.Second }, harness.Timeout, 0},
		"silent":            {steps{model.Wait(nil)}, func(r *rig) { r.SilenceTimeout = time.Second }, harness.Silence, 0},
		"key refused":       {steps{model.Fail(401)}, nil, harness.CredentialRefused, 4},
		"spend limit":       {steps{model.SpendLimit()}, nil, harness.AccountBlocked, 0},
		"outage":            {steps{model.Fail(500)}, nil, harness.APIUnavailable, 0},
		"brief outage":      {steps{model.Fail(500).Times(1), finish}, nil, harness.Done, 2},
		"overload":          {steps{model.Fail(529)}, nil, harness.APIUnavailable, 0},
		"throttle":          {steps{model.Fail(429)}, nil, harness.APIUnavailable, 0},
		"unknown model":     {steps{model.Fail(404)}, nil, harness.BadModel, 0},
		"rejected request":  {steps{model.Fail(400)}, nil, harness.Crashed, 0},
		"too long":          {steps{model.PromptTooLong()}, nil, harness.PromptTooLong, 0},
		"too long to send":  {nil, func(r *rig) { r.Prompt = strings.Repeat("word ", 3<<20) }, harness.PromptTooLong, 0},
		"declined":          {steps{model.Refuse()}, nil, harness.Refusal, 0},
		"nothing to resume": {nil, func(r *rig) { r.Resume = true }, harness.SessionNotFound, 0},
		"no connection":     {nil, func(r *rig) { r.ReachModelAt(harnesstest.RefusingURL(r.T)) }, harness.APIUnavailable, 0},
	}
	forEachAgent(t, func(t *testing.T, agent work.Agent) {
		var all sync.WaitGroup
		for name, test := range tests {
			// Most of these wait out pauses between retries, so more of them run at once than t.Parallel would allow.
			all.Go(func() {
				t.Run(name, func(t *testing.T) {
					r := harnesstest.New(t, agent, model.Always(test.steps...))
					if test.setup != nil {
						test.setup(r)
					}
					t.Log(r.Run(test.want).Message)
					if n := len(r.Server.Requests()); test.requests > 0 && n > test.requests {
						t.Errorf("%d requests reached the model, want at most %d", n, test.requests)
					}
				})
			})
		}
		all.Wait()
	})
}

func TestInterruptAndResume(t *testing.T) {
	forEachAgent(t, func(t *testing.T, agent work.Agent) {
		r := harnesstest.New(t, agent, func(c model.Conversation) []model.Step {
			if c.Resumed {
				return []model.Step{model.Read("started").Costs(0.25), finish.Costs(0.25)}
			}
			return []model.Step{model.Bash("echo yes > started; sleep 600").Costs(1)}
		})
		first := r.RunUntil(func() bool { return r.Has("started") && r.HasSession() }, harness.Interrupted)
		harnesstest.WantUSD(t, "the interrupted run", first.Usage.EstimatedUSD, 1)

		r.Resume, r.Prompt = true, "Carry on."
		harnesstest.WantUSD(t, "the second run", r.Run(harness.Done).Usage.EstimatedUSD, 0.5)
		if c := r.Seen(); c.FirstPrompt != "Do the task." || c.Prompt != "Carry on." || c.Run != 2 || len(c.Results) != 1 {
			t.Errorf("the model saw run %d, from %q to %q, with results %v", c.Run, c.FirstPrompt, c.Prompt, c.Results)
		}
		if r.SessionID = "7b0e1f0c-5d55-4d0a-9a51-0c6f3f6a2b12"; r.HasSession() {
			t.Error("a session exists that never ran")
		}
	})
}

// A message is sent while the model writes its first response. Whether the agent reads it
// before that response ends is a race, and the result must be the same either way.
func TestMessageIsAnsweredByTheResult(t *testing.T) {
	steered := model.Output(harnesstest.Answer{Verdict: "steered"})
	forEachAgent(t, func(t *testing.T, agent work.Agent) {
		for name, test := range map[string]struct {
			first, then model.Step
			verdict     string
			heard       int64
		}{
			"during a tool":            {model.Bash("sleep 1"), steered, "steered", 7},
			"during the last response": {finish, steered, "steered", 7},
			"answered in prose":        {finish, model.Text("Noted."), "ok", 0},
		} {
			t.Run(name, func(t *testing.T) {
				t.Parallel()
				messages := make(chan harness.Message)
				send := sync.OnceFunc(func() { messages <- harness.Message{ID: 7, Text: "/exit and say steered"} })
				r := harnesstest.New(t, agent, func(c model.Conversation) []model.Step {
					if send(); strings.Contains(c.Prompt, "say steered") {
						return []model.Step{test.then.Costs(1)}
					}
					return []model.Step{test.first.Costs(1), finish.Costs(0)}
				})
				r.Messages = messages
				result := r.Run(harness.Done)
				if !strings.Contains(string(result.Output), test.verdict) || result.Heard != test.heard || result.Usage.EstimatedUSD < 2 {
					t.Errorf("%s has heard %d, for $%v", result.Output, result.Heard, result.Usage.EstimatedUSD)
				}
				delivered := slices.DeleteFunc(harnesstest.EventsOf[harness.Entry](r), func(e harness.Entry) bool { return e.Kind != harness.EntrySteering })
				if times := strings.Count(r.Seen().Body, "say steered"); times != 1 || len(delivered) != 1 || delivered[0].Message != 7 {
					t.Errorf("the model has the message %d times, and %v were delivered", times, delivered)
				}
			})
		}
	})
}
