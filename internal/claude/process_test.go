package claude_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/atelier-works/factory/internal/harness"
	"github.com/atelier-works/factory/internal/harness/harnesstest"
	"github.com/atelier-works/factory/internal/sandbox"
	"github.com/atelier-works/factory/internal/sim/model"
	"github.com/atelier-works/factory/internal/testkit"
)

// Commands that print lines of the stream.
const (
	printResult = `echo '{"type":"result","is_error":false,"total_cost_usd":0.5,"structured_output":{"verdict":"ok"}}'`
	// callModel spends as any process of a run could.
	callModel = `curl -s -o /dev/null -H "X-Api-Key: $ANTHROPIC_API_KEY" -d '{"model":"claude-sonnet-5-6","stream":true}' $ANTHROPIC_BASE_URL/v1/messages`
	textLine  = `'{"type":"assistant","message":{"content":[{"type":"text","text":"Still here."}]}}'`
)

func TestResultIsKeptFromAProcessThatStays(t *testing.T) {
	t.Parallel()
	for name, script := range map[string]string{
		"never exits":          "trap '' INT TERM; " + printResult + "; sleep 3600",
		"child holds the pipe": "sleep 3600 & " + printResult,
		"second result":        printResult + `; echo '{"type":"result","is_error":false}'; exit 1`,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := newScriptRig(t, script)
			r.Timeout, r.SilenceTimeout = time.Hour, time.Hour
			harnesstest.WantUSD(t, "the cost", r.Run(harness.Done).CostUSD, 0.5)
		})
	}
}

func TestKilledRunCanBeCharged(t *testing.T) {
	t.Parallel()
	r := newScriptRig(t, "trap '' INT; "+callModel+"; touch started; sleep 3600")
	result := r.RunUntil(func() bool { return r.Has("started") }, harness.Interrupted)
	if result.CostReported {
		t.Error("a cost is said to be reported")
	}
	harnesstest.WantUSD(t, "the estimate", result.Usage.EstimatedUSD, 1)
}

func TestAForgedOutagePausesNobody(t *testing.T) {
	t.Parallel()
	const (
		overage   = `echo '{"type":"rate_limit_event","rate_limit_info":{"status":"rejected","resetsAt":4000000000,"isUsingOverage":true}}'`
		failed    = `echo '{"type":"result","is_error":true,"terminal_reason":"api_error",%s}'`
		limit     = `"api_error":"usage_limit_reached"`
		refusal   = `"api_error_status":401`
		twoCalls  = callModel + "; " + callModel
		blockedBy = `"api_error_status":400,"result":"This organization has been disabled."`
	)
	for name, c := range map[string]struct {
		calls, report string
		second        int // the status of the model's second answer
		want          harness.Outcome
	}{
		"a limit":                      {callModel, limit, 0, harness.Interrupted},
		"a refusal":                    {callModel, refusal, 0, harness.Interrupted},
		"a limit after a throttle":     {twoCalls, limit + `,"api_error_status":429`, 429, harness.APIUnavailable},
		"a block after a bad request":  {twoCalls, blockedBy, 400, harness.Interrupted},
		"a refusal that is real":       {twoCalls, refusal, 401, harness.CredentialRefused},
		"an agent that calls no model": {"true", limit, 0, harness.UsageLimit},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			var calls atomic.Int32
			r := newRig(t, func(model.Conversation) []model.Step {
				if calls.Add(1) > 1 {
					return []model.Step{model.Fail(c.second)}
				}
				return []model.Step{finish}
			})
			r.Command = newScriptRig(t, c.calls+"; "+overage+"; "+fmt.Sprintf(failed, c.report)).Command
			if result, told := r.Run(c.want), harnesstest.EventsOf[harness.Allowance](r); !result.ResetsAt.IsZero() || len(told) > 0 {
				t.Errorf("the run has set a reset at %s, and the allowance %+v", result.ResetsAt, told)
			}
		})
	}
}

func TestOutputPutsOffTheSilenceTimeout(t *testing.T) {
	t.Parallel()
	r := newScriptRig(t, "for i in $(seq 16); do echo; sleep 1; done; "+printResult)
	r.SilenceTimeout = 15 * time.Second
	r.Run(harness.Done)
}

func TestCrashShowsTheEndOfStderrMasked(t *testing.T) {
	t.Parallel()
	r := newScriptRig(t, `seq 100000 >&2; echo "out of memory with $(cat note)" >&2; exit 7`)
	harnesstest.WriteFile(t, r.Path("note"), r.Credential)
	message := r.Run(harness.Crashed).Message
	if !strings.Contains(message, "exit code 7") || !strings.HasSuffix(message, "out of memory with [secret]") || len(message) > 1000 {
		t.Errorf("message %q", message)
	}
}

func TestCrashNamesAFaultOfTheSandbox(t *testing.T) {
	t.Parallel()
	r := newScriptRig(t, `echo '{"type":"system","subtype":"init","model":"sonnet"}'; kill -9 $PPID`)
	r.Mode = sandbox.None // the only one in which the script can stand in for the kernel, and end the run's helper
	if message := r.Run(harness.Crashed).Message; !strings.Contains(message, "the sandbox ended before its command did (signal: killed)") {
		t.Errorf("message %q", message)
	}
}

func TestStuckCallbackDoesNotHoldUpClaude(t *testing.T) {
	t.Parallel()
	r := newScriptRig(t, "yes "+textLine+" | head -n 5000; "+printResult+"; touch finished")
	delivered := 0
	r.OnEvent = func(harness.Event) {
		if delivered++; delivered == 1 {
			testkit.Eventually(t, "the script to finish", func() bool { return r.Has("finished") })
		}
	}
	if r.Run(harness.Done); delivered != 5000 {
		t.Errorf("%d of 5000 entries were delivered", delivered)
	}
}

func TestInterruptSkipsTheBacklogButNotTheUsage(t *testing.T) {
	t.Parallel()
	r := newScriptRig(t, "yes "+textLine+" | head -n 5000; "+callModel+"; touch printed; exec sleep 3600")
	r.OnEvent = func(e harness.Event) {
		r.Events = append(r.Events, e)
		time.Sleep(50 * time.Millisecond) // a slow database
	}
	r.RunUntil(func() bool { return r.Has("printed") }, harness.Interrupted)
	if entries, usages := len(harnesstest.EventsOf[harness.Entry](r)), len(harnesstest.EventsOf[harness.Usage](r)); entries == 5000 || usages == 0 {
		t.Errorf("%d entries and %d usages were delivered", entries, usages)
	}
}

func TestLinkedCommandIsVisibleInTheSandbox(t *testing.T) {
	t.Parallel()
	r := newScriptRig(t, printResult)
	link := filepath.Join(t.TempDir(), "claude")
	if err := os.Symlink(r.Command, link); err != nil {
		t.Fatal(err)
	}
	r.Command = link
	r.Run(harness.Done)
}

func TestMistakesAreNamed(t *testing.T) {
	t.Parallel()
	for want, spoil := range map[string]func(*harnesstest.Rig){
		"npm install":      func(r *harnesstest.Rig) { r.Command = "no-such-claude" },
		"prompt is empty":  func(r *harnesstest.Rig) { r.Prompt = " \n" },
		"above zero":       func(r *harnesstest.Rig) { r.MaxUSD = 0 },
		"absolute path":    func(r *harnesstest.Rig) { r.ConfigDir = "" },
		"no-such-worktree": func(r *harnesstest.Rig) { r.Sandbox.Dir = r.Path("no-such-worktree") },
	} {
		r := newScriptRig(t, printResult)
		spoil(r)
		runner, err := r.Driver()
		if err == nil {
			_, err = runner.Run(t.Context(), r.Request)
		}
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("error %v, want one with %q", err, want)
		}
	}
}
