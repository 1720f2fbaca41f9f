package codex

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/atelier-works/factory/internal/harness"
	"github.com/atelier-works/factory/internal/work"
)

// ending is everything that is known about a run once it is over.
type ending struct {
	harness.Ending
	turns *turnCounter

	started   bool    // Codex answered at all
	err       error   // what ended the conversation early
	problem   problem // with errFailed
	reply     json.RawMessage
	heard     int64 // the newest message that came before the reply
	lastWords string
}

// classify is the one place that decides what a run came to.
func (e ending) classify(q harness.Request, transcript harness.Transcript) harness.Result {
	result := harness.Result{Outcome: e.outcome(), Turns: e.turns.count()}
	quote := transcript.Quote(e.said(), e.Stderr)
	if result.Outcome == harness.APIUnavailable {
		quote = e.QuoteOutage(transcript, quote)
	}
	switch result.Message = q.Sentence(work.Codex, result.Outcome, quote); result.Outcome {
	case harness.Done:
		result.Output, result.Heard = e.reply, e.heard
	case harness.CredentialRefused:
		result.Message = "The credential for Codex was refused. Replace OPENAI_API_KEY with a valid one." + e.QuoteUpstream(transcript)
	case harness.Crashed:
		if result.Message = "Codex could not go on." + quote; errors.Is(e.err, errGone) {
			result.Message = fmt.Sprintf("Codex ended unexpectedly with exit code %d.", e.ExitCode) + quote
		}
	}
	return result
}

// outcome lets an end that the conversation reached by itself stand, however the process ended afterwards.
func (e ending) outcome() harness.Outcome {
	refused, _ := errors.AsType[*rpcError](e.err)
	switch {
	case e.err == nil && e.reply != nil:
		return harness.Done
	case e.err == nil && e.turns.declined():
		return harness.Refusal
	case e.err == nil:
		return harness.NoOutput
	case e.CapMet:
		return harness.BudgetCap
	case e.turns.exceeded():
		return harness.MaxTurns
	case e.Stopped != "":
		return e.Stopped
	case errors.Is(e.err, errNoSession):
		return harness.SessionNotFound
	case refused != nil && refused.Data.InputError == "input_too_large":
		return harness.PromptTooLong
	case errors.Is(e.err, errFailed):
		return cmp.Or(outcomeOfKind[e.problem.Kind], e.upstreamFailure())
	}
	return harness.Crashed
}

// outcomeOfKind has the errors that Codex names. Some come within a stream, whose status says nothing.
var outcomeOfKind = map[string]harness.Outcome{
	"contextWindowExceeded": harness.PromptTooLong,
	"modelNotFound":         harness.BadModel,

	"usageLimitExceeded":             harness.AccountBlocked, // with an API key, that is the account's quota
	"apiKeySpendLimitExceeded":       harness.AccountBlocked,
	"projectSpendLimitExceeded":      harness.AccountBlocked,
	"organizationSpendLimitExceeded": harness.AccountBlocked,

	"rateLimitExceeded":         harness.APIUnavailable,
	"serverOverloaded":          harness.APIUnavailable,
	"internalServerError":       harness.APIUnavailable,
	"policyCapacityUnavailable": harness.APIUnavailable,

	"cyberPolicy":                 harness.Refusal,
	"bioPolicy":                   harness.Refusal,
	"misalignmentPolicyViolation": harness.Refusal,
}

func (e ending) upstreamFailure() harness.Outcome {
	if e.Upstream == nil {
		return harness.Crashed
	}
	return harness.OutcomeOfStatus(e.Upstream.Status)
}

// said prefers the API's own words, since Codex replaces them or adds the gateway's address.
func (e ending) said() string {
	switch {
	case e.err == nil:
		return cmp.Or(e.lastWords, "nothing")
	case errors.Is(e.err, errGone):
		return ""
	case !errors.Is(e.err, errFailed):
		return e.err.Error()
	case e.Upstream != nil:
		return cmp.Or(e.Upstream.Message, e.problem.Message)
	}
	return e.problem.Message
}
