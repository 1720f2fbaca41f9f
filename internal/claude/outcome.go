package claude

import (
	"bytes"
	"fmt"
	"net/http"
	"strings"

	"github.com/atelier-works/factory/internal/secret"
)

// Outcome is how a run ended. The values are fit to be stored.
type Outcome string

// The outcomes.
const (
	Done              Outcome = "done"               // Result.Output holds the reply
	NoOutput          Outcome = "no_output"          // no reply, or none that fits the schema
	MaxTurns          Outcome = "max_turns"          // Request.MaxTurns was reached
	BudgetCap         Outcome = "budget_cap"         // Request.MaxUSD was reached
	Timeout           Outcome = "timeout"            // Request.Timeout passed
	Silence           Outcome = "silence"            // Request.SilenceTimeout passed
	Interrupted       Outcome = "interrupted"        // the context ended
	UsageLimit        Outcome = "usage_limit"        // the subscription is used up until Result.ResetsAt
	CredentialRefused Outcome = "credential_refused" // invalid, expired or out of credit
	APIUnavailable    Outcome = "api_unavailable"    // an outage, an overload, a throttle or no connection
	BadModel          Outcome = "bad_model"          // the API does not know Request.Model
	PromptTooLong     Outcome = "prompt_too_long"    // the conversation does not fit the model
	Refusal           Outcome = "refusal"            // the model declined the task
	SessionNotFound   Outcome = "session_not_found"  // there is no conversation to resume
	Crashed           Outcome = "crashed"            // anything else
)

// ending is everything that is known about a run once it is over.
type ending struct {
	facts
	stopped  Outcome // why factory cut it short, if it did
	exitCode int
	stderr   string
}

// classify is the one place that decides what a run came to.
func classify(q Request, e ending, masker *secret.Masker) Result {
	result := Result{Outcome: e.outcome(), Usage: e.usage, Turns: e.responses}
	switch result.Outcome {
	case Done:
		result.Output = e.result.Output
	case UsageLimit:
		result.ResetsAt = e.rateLimit.reset()
	}
	// A session that was not found reports zero, which is not the session's cost.
	if r := e.result; r != nil && r.CostUSD != nil && *r.CostUSD >= 0 && result.Outcome != SessionNotFound {
		result.CostUSD, result.CostReported = *r.CostUSD, true
	}
	result.Message = e.sentence(q, result.Outcome, masker)
	return result
}

// outcome lets a result that Claude Code reached by itself stand, however the
// process ended afterwards. Its subtype and exit code say little: an API failure
// is a "success", and an interrupted run exits with 0.
func (e ending) outcome() Outcome {
	if e.result != nil {
		if outcome := e.reported(); outcome != Crashed {
			return outcome
		}
	}
	switch {
	case e.stopped != "":
		return e.stopped
	case e.result == nil && strings.Contains(e.stderr, "stdin input exceeds"):
		return PromptTooLong
	}
	return Crashed
}

// reported reads the result line. It goes by fields and not by wording, which
// the model could imitate.
func (e ending) reported() Outcome {
	r := e.result
	switch {
	case !r.IsError && bytes.HasPrefix(r.Output, []byte("{")):
		return Done
	case r.StopReason == "refusal":
		return Refusal
	case !r.IsError, r.TerminalReason == "structured_output_retry_exhausted":
		return NoOutput
	case r.TerminalReason == "max_turns":
		return MaxTurns
	case r.TerminalReason == "budget_exhausted":
		return BudgetCap
	case r.TerminalReason == "prompt_too_long", r.APIError == "prompt_too_long":
		return PromptTooLong
	case len(r.Errors) > 0 && strings.HasPrefix(r.Errors[0], "No conversation found"):
		return SessionNotFound
	case r.TerminalReason == "api_error":
		return e.apiFailure()
	}
	return Crashed
}

func (e ending) apiFailure() Outcome {
	switch status := e.result.APIStatus; {
	case e.result.APIError == "usage_limit_reached",
		status == http.StatusTooManyRequests && e.rateLimit.Status == "rejected" && e.rateLimit.ResetsAt > 0:
		return UsageLimit
	case status == http.StatusUnauthorized, status == http.StatusPaymentRequired, status == http.StatusForbidden,
		e.failure == "authentication_failed", e.failure == "billing_error", e.result.APIError == "no_credential":
		return CredentialRefused
	case status == http.StatusNotFound:
		return BadModel
	case status == http.StatusRequestEntityTooLarge:
		return PromptTooLong
	case status == http.StatusRequestTimeout, status == http.StatusTooManyRequests,
		status >= http.StatusInternalServerError, status == 0 && e.failure != "invalid_request":
		return APIUnavailable
	}
	return Crashed // a request that the API rejects is not mended by waiting
}

func (e ending) sentence(q Request, outcome Outcome, masker *secret.Masker) string {
	switch outcome {
	case Done:
		return "Claude finished."
	case NoOutput:
		return "Claude ended without a reply in the required form." + e.quote(masker)
	case MaxTurns:
		return fmt.Sprintf("Claude used all of its %d turns. Split the task, or raise claude.max_turns.", q.MaxTurns)
	case BudgetCap:
		return fmt.Sprintf("Claude reached this run's cap of $%.2f.", q.MaxUSD)
	case Timeout:
		return fmt.Sprintf("Claude did not finish within %s. Split the task, or raise claude.timeout.", q.Timeout)
	case Silence:
		return fmt.Sprintf("Claude was silent for %s and was stopped.", q.SilenceTimeout)
	case Interrupted:
		return "Claude was stopped before it finished."
	case UsageLimit:
		if reset := e.rateLimit.reset(); !reset.IsZero() {
			return "Claude's usage limit is reached until " + reset.Format("2006-01-02 15:04 MST") + "."
		}
		return "Claude's usage limit is reached."
	case CredentialRefused:
		if e.failure == "billing_error" {
			return "The model credential's account cannot pay. Add credit to it." + e.quote(masker)
		}
		// Claude Code's own advice, to run /login, does not apply here.
		return "The model credential was refused. Replace ANTHROPIC_API_KEY or CLAUDE_CODE_OAUTH_TOKEN with a valid one."
	case APIUnavailable:
		return "The model's API is unavailable." + e.quote(masker)
	case BadModel:
		return fmt.Sprintf("The model %q does not exist or is closed to this account. "+
			"Check claude.model and claude.heavy_model.", q.Model)
	case PromptTooLong:
		return "The task is too long for the model. Shorten it, or split it."
	case Refusal:
		return "The model declined the task. Reword it, or do it by hand."
	case SessionNotFound:
		return "The conversation to resume was not found."
	default:
		return fmt.Sprintf("Claude Code ended unexpectedly with exit code %d.", e.exitCode) + e.quote(masker)
	}
}

// quote returns the run's last words, to follow a sentence.
func (e ending) quote(masker *secret.Masker) string {
	const size = 600
	var said string
	if e.result != nil {
		said = readable(masker, e.result.Text+" "+strings.Join(e.result.Errors, " "))
	}
	if strings.TrimSpace(said) == "" {
		said = readable(masker, e.stderr)
		said = strings.ToValidUTF8(said[max(0, len(said)-size):], "")
	}
	if said = clip(said, size); said == "" {
		return ""
	}
	return " It said: " + said
}
