package claude_test

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/atelier-works/factory/internal/claude"
	"github.com/atelier-works/factory/internal/harness"
	"github.com/atelier-works/factory/internal/sim/model"
)

func TestRunEditsAndReports(t *testing.T) {
	t.Parallel()
	r := newRig(t, model.Always(
		model.Write("a.txt", "hello\n").Saying("I will start with a file."),
		model.Edit("a.txt", "hello", "bye"),
		model.Bash("cat a.txt\nexit 3"),
		finish,
	))
	result := r.run(harness.Done)

	if reply, err := schemaOf[answer](t).Decode(result.Output); err != nil || reply.Verdict != "ok" {
		t.Errorf("reply %+v, %v", reply, err)
	}
	if text, _ := os.ReadFile(r.path("a.txt")); string(text) != "bye\n" {
		t.Errorf("a.txt holds %q", text)
	}
	if start, _ := r.events[0].(harness.Start); start.Model != r.seen().Model || start.Version == "" {
		t.Errorf("first event %+v, want a start with a version and the model %s", r.events[0], r.seen().Model)
	}
	usages := eventsOf[harness.Usage](r)
	if result.Turns != 4 || result.Usage.Tokens != (harness.Tokens{Input: 4000, Output: 800}) || usages[len(usages)-1] != result.Usage {
		t.Errorf("result %+v after usage events %+v", result, usages)
	}
	wantUSD(t, "the reported cost", result.CostUSD, r.model.USD())

	var transcript string
	for _, e := range eventsOf[harness.Entry](r) {
		transcript += fmt.Sprintf("%s|%s|%s|%t|%s\n", e.Kind, e.Tool, e.Summary, e.IsError, e.Text)
	}
	for _, want := range []string{
		"text|||false|I will start with a file.",
		"tool_call|Bash|Bash cat a.txt exit 3|false|{",
		"tool_result|Bash||true|Exit code 3\nbye",
	} {
		if !strings.Contains(transcript, want) {
			t.Errorf("the transcript lacks %q:\n%s", want, transcript)
		}
	}
}

func TestOutcomesOfTheRealCLI(t *testing.T) {
	t.Parallel()
	type steps = []model.Step
	look, invalid := model.Read("missing"), model.Output(struct{}{})
	tests := map[string]struct {
		steps steps
		setup func(*rig)
		want  harness.Outcome
	}{
		"prose only":         {steps{model.Text("All done.")}, nil, harness.NoOutput},
		"always invalid":     {slices.Repeat(steps{invalid}, 10), nil, harness.NoOutput},
		"invalid once":       {steps{invalid, finish}, nil, harness.Done},
		"too many turns":     {steps{look, look, look, finish}, func(r *rig) { r.MaxTurns = 2 }, harness.MaxTurns},
		"too dear":           {steps{look.Costs(3), look.Costs(3), finish}, nil, harness.BudgetCap},
		"too slow":           {steps{model.Wait(nil)}, func(r *rig) { r.Timeout = time.Second }, harness.Timeout},
		"silent":             {steps{model.Wait(nil)}, func(r *rig) { r.SilenceTimeout = time.Second }, harness.Silence},
		"key refused":        {steps{model.Fail(401)}, nil, harness.CredentialRefused},
		"token refused":      {steps{model.Fail(401)}, subscribed, harness.CredentialRefused},
		"no credit":          {steps{model.NoCredit()}, nil, harness.CredentialRefused},
		"outage":             {steps{model.Fail(500)}, nil, harness.APIUnavailable},
		"overload":           {steps{model.Fail(529)}, nil, harness.APIUnavailable},
		"lasting throttle":   {steps{model.Fail(429)}, subscribed, harness.APIUnavailable},
		"talk about a limit": {steps{model.Output(answer{"You've hit your limit · resets 7am"})}, subscribed, harness.Done},
		"unknown model":      {steps{model.Fail(404)}, nil, harness.BadModel},
		"rejected request":   {steps{model.Fail(400)}, nil, harness.Crashed},
		"too long":           {steps{model.PromptTooLong()}, nil, harness.PromptTooLong},
		"too long to send":   {nil, func(r *rig) { r.Prompt = strings.Repeat("word ", 3<<20) }, harness.PromptTooLong},
		"declined":           {steps{model.Refuse()}, nil, harness.Refusal},
		"nothing to resume":  {nil, func(r *rig) { r.Resume = true }, harness.SessionNotFound},
		"bad session id":     {nil, func(r *rig) { r.SessionID = "one" }, harness.Crashed},
		"no connection":      {nil, func(r *rig) { r.env["ANTHROPIC_BASE_URL"] = refusingURL(r.t) }, harness.APIUnavailable},
	}
	var all sync.WaitGroup
	for name, test := range tests {
		// Most of these wait out Claude Code's pauses between retries, so more of
		// them run at once than t.Parallel would allow.
		all.Go(func() {
			t.Run(name, func(t *testing.T) {
				r := newRig(t, model.Always(test.steps...))
				if test.setup != nil {
					test.setup(r)
				}
				t.Log(r.run(test.want).Message)
			})
		})
	}
	all.Wait()
}

func TestRefusedKeyIsNotRetriedForLong(t *testing.T) {
	t.Parallel()
	r := newRig(t, model.Always(model.Fail(401)))
	r.run(harness.CredentialRefused)
	if n := len(r.model.Requests()); n > 4 {
		t.Errorf("%d requests, whose pauses add up to more than a few seconds", n)
	}
}

func TestUsageLimit(t *testing.T) {
	t.Parallel()
	r := newRig(t, model.Always(
		model.Fail(429).Times(1),
		model.Read("missing").NearLimit(0.9, reset),
		model.UsageLimit(reset),
	))
	subscribed(r)
	if result := r.run(harness.UsageLimit); !result.ResetsAt.Equal(reset) {
		t.Errorf("resets at %s, want %s", result.ResetsAt, reset)
	}
	want := []harness.Window{{Used: 0.9, ResetsAt: reset.UTC()}}
	if got := eventsOf[harness.Allowance](r); len(got) != 1 || !slices.Equal(got[0].Windows, want) {
		t.Errorf("warnings %+v, want %+v", got, want)
	}
	if first := eventsOf[harness.Entry](r)[0]; first.Kind != harness.EntryRetry || !strings.Contains(first.Text, "429") {
		t.Errorf("the brief throttle shows as %+v", first)
	}
}

func TestInterruptAndResume(t *testing.T) {
	t.Parallel()
	r := newRig(t, func(c model.Conversation) []model.Step {
		if c.Resumed {
			return []model.Step{model.Read("started").Costs(0.25), finish.Costs(0.25)}
		}
		return []model.Step{model.Bash("touch started; sleep 600").Costs(1)}
	})
	if claude.HasSession(r.ConfigDir, r.SessionID) {
		t.Error("the session exists before its first run")
	}
	r.patient = true
	first := r.runUntil(func() bool { return r.has("started") }, harness.Interrupted)
	wantUSD(t, "the interrupted run's estimate", first.Usage.EstimatedUSD, 1)
	if !claude.HasSession(r.ConfigDir, r.SessionID) {
		t.Fatal("the session is not kept")
	}

	r.Resume, r.Prompt = true, "Carry on."
	second := r.run(harness.Done)
	wantUSD(t, "the second run's estimate", second.Usage.EstimatedUSD, 0.5)
	wantUSD(t, "the interrupted run's cost", first.CostUSD, 1)
	wantUSD(t, "the session's cost", second.CostUSD, 1.5)
	if c := r.seen(); c.FirstPrompt != "Do the task." || c.Prompt != "Carry on." || c.Run != 2 || len(c.Results) != 1 {
		t.Errorf("the model saw run %d, from %q to %q, with results %v", c.Run, c.FirstPrompt, c.Prompt, c.Results)
	}
}

func TestInterruptKeepsTheReportedCost(t *testing.T) {
	t.Parallel()
	r := newRig(t, model.Always(model.Read("missing").Costs(1), model.Wait(nil)))
	r.patient = true
	result := r.runUntil(func() bool { return r.model.Waiting() == 1 }, harness.Interrupted)
	wantUSD(t, "the reported cost", result.CostUSD, 1)
}

func TestSlowCommandEndsBeforeTheSilenceTimeout(t *testing.T) {
	t.Parallel()
	r := newRig(t, model.Always(model.Bash("sleep 2; echo $BASH_DEFAULT_TIMEOUT_MS"), finish))
	r.SilenceTimeout = 20 * time.Minute // beyond Claude Code's own limit for a command
	r.run(harness.Done)
	c := r.seen()
	if c.Results[0].Text != "1080000" || !strings.Contains(c.Body, "1080000") {
		t.Errorf("the command's time limit is %+v, want 18 minutes", c.Results)
	}
}

func TestPricesMatchTheRealCLI(t *testing.T) {
	t.Parallel()
	tokens := harness.Tokens{Input: 1100, Output: 1300, CacheRead: 17000, CacheWrite: 1900, CacheWriteHour: 700, WebSearches: 2}
	for _, name := range []string{"haiku", "sonnet", "opus", "fable", "claude-haiku-4-5", "claude-sonnet-4-5", "claude-opus-4-5"} {
		r := newRig(t, model.Always(finish.Using(tokens)))
		r.Model = name
		result := r.run(harness.Done)
		if result.Usage.Tokens != tokens {
			t.Errorf("%s used %+v, want %+v", name, result.Usage.Tokens, tokens)
		}
		wantUSD(t, "the guessed part for "+name, result.Usage.GuessedUSD, 0)
		wantUSD(t, "the estimate for "+name, result.Usage.EstimatedUSD, result.CostUSD)
	}
}
