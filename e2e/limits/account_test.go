package limits_test

import (
	"os"
	"path/filepath"
	"strconv"
	"sync/atomic"
	"testing"
	"time"

	"github.com/atelier-works/factory/e2e/rig"
	"github.com/atelier-works/factory/internal/claude"
	"github.com/atelier-works/factory/internal/sim/model"
)

func TestASpendLimitIsOnePauseThatQuotesTheReason(t *testing.T) {
	t.Parallel()
	var raised atomic.Bool
	w := rig.New(t, rig.Options{Script: func(model.Conversation) []model.Step {
		if raised.Load() {
			return []model.Step{rig.Drafts("Greet the reader.")}
		}
		return []model.Step{model.SpendLimit()}
	}})
	w.Config.Claude.Concurrency = 1
	d, issues := w.Serve(), labelMany(w, 2)
	rig.Contains(t, "the notice", d.AwaitNotice("claude_account").Message, "regain access on 2099-01-01")
	w.AwaitCount("flow_runs WHERE state = 'open' AND lane = 'agent' AND wait_topic = 'pause' AND job_id IS NULL", 2)
	rig.Equal(t, "runs", w.Count("agent_runs"), 1)

	raised.Store(true)
	letPausesLapse(w)
	skipBackoff(w)
	for _, issue := range issues {
		d.AwaitDraft(issue.Number, 1)
	}
	saidOnce(w, "account is blocked", "account works again")
	nothingWasSpoiled(w)
}

func TestTheConfigDecidesOnTheAllowanceAndOnOverage(t *testing.T) {
	t.Parallel()
	reset := time.Now().Add(72 * time.Hour)
	var script atomic.Pointer[[]model.Step]
	answer := func(steps ...model.Step) { script.Store(&steps) }
	draft, paidRead := rig.Drafts("Greet the reader."), model.Read("README.md").InOverage(reset)
	w := rig.New(t, rig.Options{Script: func(model.Conversation) []model.Step { return *script.Load() }})
	subscribe(w)
	d := w.Serve()

	answer(draft.NearWeeklyLimit(0.75, reset))
	d.AwaitDraft(w.Label("Warned", "A quarter of the week is left.").Number, 1)
	rig.Equal(t, "pauses after a warning at 75%", w.Count("pauses"), 0)

	answer(paidRead, model.Wait(nil))
	stopped := w.Label("Stopped", "It meets extra usage.")
	rig.Contains(t, "the notice", d.AwaitNotice("claude_overage").Message, "claude.overage")
	w.AwaitCount("agent_runs WHERE outcome = 'overage'", 1)
	rig.Equal(t, "pauses until the reset", w.Count("pauses WHERE until > now() + interval '71 hours'"), 1)

	answer(paidRead, draft.InOverage(reset))
	d.Run("release", strconv.Itoa(rig.SQL[int](w, "SELECT id FROM pauses")[0]))
	skipBackoff(w)
	rig.Equal(t, "runs", rig.Outcomes(d.AwaitDraft(stopped.Number, 1)), "overage done")
	d.AwaitNotice("claude_extra_usage")

	d.Stop()
	w.Config.Claude.Overage, w.Config.Claude.AllowancePause = true, 0.7
	d = w.Serve()
	rig.Equal(t, "runs", rig.Outcomes(d.AwaitDraft(w.Label("Allowed", "It may pay.").Number, 1)), "done")
	rig.Equal(t, "pauses while extra usage is allowed", w.Count("pauses"), 0)

	answer(draft.NearWeeklyLimit(0.75, reset))
	warned := d.AwaitDraft(w.Label("Warned again", "Now that is past the share.").Number, 1)
	rig.Equal(t, "the cost is an estimate", warned.CostEstimated, true)
	rig.Contains(t, "the notice", d.AwaitNotice("claude_allowance").Message, "75%")
	saidOnce(w, "Runs are billed as extra usage", "within Claude's allowance again")

	answer(draft)
	runs, last := w.Count("agent_runs"), w.Label("The last", "It has to wait.")
	w.AwaitCount("flow_runs WHERE state = 'open' AND wait_reason LIKE '%allowance is nearly used%'", 1)
	rig.Equal(t, "agent runs", w.Count("agent_runs"), runs)
	letPausesLapse(w)
	d.AwaitDraft(last.Number, 1)
	saidOnce(w, "allowance is nearly used", "allowance is renewed")
	nothingWasSpoiled(w)
}

func TestAnOldClaudeCodeIsRefusedWithTheRemedy(t *testing.T) {
	t.Parallel()
	w := rig.New(t, rig.Options{})
	w.Config.Claude.Command = filepath.Join(t.TempDir(), "claude")
	if err := os.WriteFile(w.Config.Claude.Command, []byte("#!/bin/sh\necho '2.1.247 (Claude Code)'\n"), 0o755); err != nil {
		t.Fatal(err)
	}
	d := w.NewDaemon()
	d.WriteConfig()
	for _, command := range []string{"serve", "doctor"} {
		result := d.Try(command)
		rig.Equal(t, command+" fails", result.Code != 0, true)
		rig.Contains(t, "what "+command+" says", result.Stdout+result.Stderr, "2.1.247", "2.1.248", claude.Install)
	}
}
