package claude_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/atelier-works/factory/internal/gateway"
	"github.com/atelier-works/factory/internal/harness"
	"github.com/atelier-works/factory/internal/harness/harnesstest"
	"github.com/atelier-works/factory/internal/sim/model"
)

func TestOutcomesOfClaudeCodeAlone(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct {
		step  model.Step
		setup func(*harnesstest.Rig)
		want  harness.Outcome
	}{
		"token refused":      {model.Fail(401), subscribed, harness.CredentialRefused},
		"no credit":          {model.NoCredit(), func(*harnesstest.Rig) {}, harness.CredentialRefused},
		"lasting throttle":   {model.Fail(429), subscribed, harness.APIUnavailable},
		"talk about a limit": {model.Output(harnesstest.Answer{Verdict: "You've hit your limit · resets 7am"}), subscribed, harness.Done},
		"bad session id":     {finish, func(r *harnesstest.Rig) { r.SessionID = "one" }, harness.Crashed},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := newRig(t, model.Always(test.step))
			test.setup(r)
			t.Log(r.Run(test.want).Message)
		})
	}
}

func TestAnOutagesTranscriptDoesNotNameTheGateway(t *testing.T) {
	t.Parallel()
	r := newRig(t, model.Always(model.Fail(503)))
	r.Run(harness.APIUnavailable)
	if said := fmt.Sprint(harnesstest.EventsOf[harness.Entry](r)); !strings.Contains(said, "503") || strings.Contains(said, "127.0.0.1") {
		t.Error(said)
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
	if result := r.Run(harness.UsageLimit); !result.ResetsAt.Equal(reset) {
		t.Errorf("resets at %s, want %s", result.ResetsAt, reset)
	}
	want := []harness.Window{{Used: 0.9, ResetsAt: reset.UTC()}}
	if got := harnesstest.EventsOf[harness.Allowance](r); len(got) != 1 || !slices.Equal(got[0].Windows, want) {
		t.Errorf("warnings %+v, want %+v", got, want)
	}
	if first := harnesstest.EventsOf[harness.Entry](r)[0]; first.Kind != harness.EntryRetry || !strings.Contains(first.Text, "429") {
		t.Errorf("the brief throttle shows as %+v", first)
	}
}

func TestInterruptKeepsTheReportedCost(t *testing.T) {
	t.Parallel()
	r := newRig(t, func(c model.Conversation) []model.Step {
		if c.Resumed {
			return []model.Step{finish.Costs(0.5)}
		}
		return []model.Step{model.Read("missing").Costs(1), model.Wait(nil)}
	})
	r.Adjust = patient
	result := r.RunUntil(func() bool { return r.Server.Waiting() == 1 }, harness.Interrupted)
	harnesstest.WantUSD(t, "the reported cost", result.CostUSD, 1)
	r.Resume = true
	harnesstest.WantUSD(t, "the session's cost", r.Run(harness.Done).CostUSD, 1.5)
}

func TestSlowCommandEndsBeforeTheSilenceTimeout(t *testing.T) {
	t.Parallel()
	r := newRig(t, model.Always(model.Bash("sleep 2; echo $BASH_DEFAULT_TIMEOUT_MS"), finish))
	r.SilenceTimeout = 20 * time.Minute // beyond Claude Code's own limit for a command
	r.Run(harness.Done)
	c := r.Seen()
	if c.Results[0].Text != "1080000" || !strings.Contains(c.Body, "1080000") {
		t.Errorf("the command's time limit is %+v, want 18 minutes", c.Results)
	}
}

func TestPricesMatchTheRealCLI(t *testing.T) {
	t.Parallel()
	tokens := gateway.Tokens{Input: 1100, Output: 1300, CacheRead: 17000, CacheWrite: 1900, CacheWriteHour: 700, WebSearches: 2}
	for _, name := range []string{"haiku", "sonnet", "opus", "fable", "claude-haiku-4-5", "claude-sonnet-4-5", "claude-opus-4-5"} {
		r := newRig(t, model.Always(finish.Using(tokens)))
		r.Model = name
		result := r.Run(harness.Done)
		if result.Usage.Tokens != tokens {
			t.Errorf("%s used %+v, want %+v", name, result.Usage.Tokens, tokens)
		}
		harnesstest.WantUSD(t, "the guessed part for "+name, result.Usage.GuessedUSD, 0)
		harnesstest.WantUSD(t, "the estimate for "+name, result.Usage.EstimatedUSD, result.CostUSD)
	}
}
