package agent

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/atelier-works/factory/internal/flow"
	"github.com/atelier-works/factory/internal/harness"
	"github.com/atelier-works/factory/internal/pause"
	"github.com/atelier-works/factory/internal/work"
)

// unfinished reports whether a run's conversation was cut short and is worth resuming.
func unfinished(outcome string) bool {
	return harness.Outcome(outcome).IsOutage() || slices.Contains([]harness.Outcome{
		"running", "lost", // of an instance that died
		harness.Interrupted, harness.MaxTurns, harness.BudgetCap, harness.Timeout, harness.Silence, harness.OverLimit,
	}, harness.Outcome(outcome))
}

// needsRoom reports whether a run that ended on a full disk has to go on once there is room:
// its edits may be cut short, and its giving up or crashing says nothing about the task.
func needsRoom(outcome harness.Outcome, access harness.Access) bool {
	return outcome == harness.Crashed || outcome == harness.NoOutput || outcome == harness.Done && access == harness.Editing
}

// outageCauses are those that every agent can meet. Only Claude has a usage limit, or is found outdated by a run.
var outageCauses = map[work.Agent]struct{ credential, account, down pause.Cause }{
	work.Claude: {pause.ClaudeCredential, pause.ClaudeAccount, pause.ClaudeDown},
	work.Codex:  {pause.CodexCredential, pause.CodexAccount, pause.CodexDown},
}

// noteOutage pauses an agent's starts when a result shows that they would fail too.
func (a *Agent) noteOutage(ctx context.Context, r *flow.Run, agent work.Agent, result harness.Result) error {
	causes := outageCauses[agent]
	switch result.Outcome {
	case harness.UsageLimit:
		return a.pauseUntil(ctx, r, pause.ClaudeUsageLimit, result.ResetsAt, "Agents start again by themselves {when}.")
	case harness.CredentialRefused:
		return a.pauses.Begin(ctx, causes.credential, 5*time.Minute, result.Message+
			" The queue is kept. factory tries again every five minutes, and at once after a restart with a new credential.")
	case harness.AccountBlocked:
		return a.pauses.Begin(ctx, causes.account, 5*time.Minute, work.Sentence(result.Message)+
			" Mend that in the account's settings. The queue is kept, and factory tries again every five minutes.")
	case harness.Outdated:
		return a.pauses.Begin(ctx, pause.ClaudeOutdated, 5*time.Minute, work.Sentence(result.Message)+
			" The queue is kept, and factory tries again every five minutes.")
	case harness.APIUnavailable:
		backOff := min(5*time.Second<<min(r.Waits(), 6), 5*time.Minute)
		return a.pauses.Begin(ctx, causes.down, backOff, work.Sentence(result.Message)+" Work goes on by itself.")
	case harness.Done, harness.MaxTurns, harness.BudgetCap:
		// Failing here would put a paid reply at risk, and the next success ends the outage as well.
		if err := a.pauses.Succeeded(ctx, agent); err != nil {
			r.Log.Debug("The end of an outage was not stored", "error", err)
		}
	}
	return nil
}

// pauseUntil pauses agent starts until Claude's reset. The message says when in place of {when}.
func (a *Agent) pauseUntil(ctx context.Context, r *flow.Run, cause pause.Cause, reset time.Time, message string) error {
	now, err := a.db.Now(ctx)
	if err != nil {
		return err
	}
	length := max(reset.Sub(now), time.Minute) // by a clock that runs ahead, it may seem to have passed
	if reset.IsZero() {
		length = 30 * time.Minute
	}
	when := now.Add(length).In(r.Config.Location()).Format("at 15:04 MST on 2 January")
	return a.pauses.Begin(ctx, cause, length, strings.ReplaceAll(message, "{when}", when))
}

// conclude says what a result means for the step that asked: nil for a reply, a
// wait, another try, or a stop.
func (a *Agent) conclude(ctx context.Context, r *flow.Run, agent work.Agent, result harness.Result) error {
	if result.Outcome.IsOutage() {
		r.Log.Debug(agent.Title()+" is unavailable", "outcome", result.Outcome)
		return &flow.Wait{Reason: agent.Title(), Topic: pause.Lifted, Fault: true}
	}
	message := result.Message
	if len(result.RefusedHosts) > 0 {
		message += " The sandbox refused these hosts: " + strings.Join(result.RefusedHosts, ", ") + "."
	}
	stop := func(status work.Status, next string) *work.Stop {
		return work.NewStop(status, work.AtStep, string(result.Outcome), message, next)
	}
	switch result.Outcome {
	case harness.Done:
		return nil
	case harness.Interrupted:
		if ctx.Err() != nil {
			return ctx.Err()
		}
	case harness.BudgetCap:
		return stop(work.NeedsHuman, "The work so far is kept. `factory retry {id}` goes on with a fresh budget.")
	case harness.MaxTurns:
		return stop(work.NeedsHuman, "The work so far is kept. `factory retry {id}` goes on from there.")
	case harness.OverLimit:
		return overLimit(agent, result)
	case harness.BadModel: // afresh, since the repository's settings were read by an earlier step
		return work.NewStop(work.Failed, work.Afresh, string(result.Outcome), message,
			"Correct the model, under `"+string(agent)+"` in the config, in the repository's settings or in the workflow, then run `factory retry {id}`. "+
				"If the name is right, the API's address may be wrong, which `factory doctor` tries.")
	case harness.NoPrice:
		return work.NewStop(work.Failed, work.Afresh, string(result.Outcome), message,
			"Add the price under `prices` or choose another model, then run `factory retry {id}`.")
	case harness.PromptTooLong:
		return stop(work.NeedsHuman, "Split the work into smaller issues.")
	case harness.Refusal:
		return stop(work.NeedsHuman, "Read `factory logs {id}`, reword the issue and label it again.")
	}
	mishap := stop(work.Failed, "Read `factory logs {id}`, then run `factory retry {id}`.")
	mishap.AfterTries = true
	return mishap
}
