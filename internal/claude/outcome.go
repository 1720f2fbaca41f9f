package claude

import (
	"bytes"
	"fmt"
	"net/http"
	"regexp"
	"strings"

	"github.com/atelier-works/factory/internal/gateway"
	"github.com/atelier-works/factory/internal/harness"
	"github.com/atelier-works/factory/internal/secret"
	"github.com/atelier-works/factory/internal/work"
)

// ending is everything that is known about a run once it is over.
type ending struct {
	facts
	stopped  harness.Outcome // why factory cut it short, if it did
	exitCode int
	stderr   string

	// What the gateway saw.
	usage    harness.Usage
	capMet   bool
	upstream *gateway.Failure
	remedy   string // for a refused credential
}

// classify is the one place that decides what a run came to.
func classify(q harness.Request, e ending, masker *secret.Masker) harness.Result {
	result := harness.Result{Outcome: e.outcome(), Usage: e.usage, Turns: e.responses}
	switch result.Outcome {
	case harness.Done:
		result.Output = e.result.Output
	case harness.UsageLimit:
		result.ResetsAt = e.rateLimit.reset()
	}
	// A session that was not found reports zero, which is not the session's cost.
	if r := e.result; r != nil && r.CostUSD != nil && *r.CostUSD >= 0 && result.Outcome != harness.SessionNotFound {
		result.CostUSD, result.CostReported = *r.CostUSD, true
	}
	result.Message = e.sentence(q, result.Outcome, masker)
	return result
}

// outcome lets a result that Claude Code reached by itself stand, however the
// process ended afterwards. Its subtype and exit code say little: an API failure
// is a "success", and an interrupted run exits with 0.
func (e ending) outcome() harness.Outcome {
	reported := harness.Crashed
	if e.result != nil {
		reported = e.reported()
	}
	switch {
	case e.capMet && reported != harness.Done: // Claude Code takes the refusal for the API's
		return harness.BudgetCap
	case reported != harness.Crashed:
		return reported
	case e.stopped != "":
		return e.stopped
	case e.start == harness.Start{} && strings.HasPrefix(e.stderr, "error: unknown option"):
		return harness.Outdated
	}
	return harness.Crashed
}

// reported reads the result line. It goes by fields and not by wording, which
// the model could imitate.
func (e ending) reported() harness.Outcome {
	r := e.result
	switch {
	case !r.IsError && bytes.HasPrefix(r.Output, []byte("{")):
		return harness.Done
	case r.StopReason == "refusal":
		return harness.Refusal
	case !r.IsError, r.TerminalReason == "structured_output_retry_exhausted":
		return harness.NoOutput
	case r.TerminalReason == "max_turns":
		return harness.MaxTurns
	case r.TerminalReason == "budget_exhausted":
		return harness.BudgetCap
	case r.TerminalReason == "prompt_too_long", r.APIError == "prompt_too_long":
		return harness.PromptTooLong
	case len(r.Errors) > 0 && strings.HasPrefix(r.Errors[0], "No conversation found"):
		return harness.SessionNotFound
	case r.TerminalReason == "api_error":
		return e.apiFailure()
	}
	return harness.Crashed
}

// The API gives these refusals the status and the type of any bad request, so only its words tell them apart.
var (
	aboutAccount = regexp.MustCompile(`(?i)API usage limits?|spend(ing)? (limit|cap)|out of extra usage|` +
		`(organi[sz]ation|account|workspace) (has been|is|was) (disabled|suspended|archived)|consumer terms|identity verification`)
	aboutModel   = regexp.MustCompile(`(?i)model identifier is invalid|on-demand throughput isn.t supported`) // on Bedrock
	aboutVersion = regexp.MustCompile(`(?i)Claude Code.*(needs an update|or (newer|higher) is required)`)
)

func (e ending) apiFailure() harness.Outcome {
	refused := e.result.APIStatus/100 == 4
	switch status := e.result.APIStatus; {
	case e.result.APIError == "usage_limit_reached",
		status == http.StatusTooManyRequests && e.rateLimit.Status == "rejected" && e.rateLimit.ResetsAt > 0 && !e.rateLimit.Overage:
		return harness.UsageLimit
	case e.result.APIError == "org_disabled_credential", refused && aboutAccount.MatchString(e.result.Text):
		return harness.AccountBlocked
	case refused && aboutVersion.MatchString(e.result.Text):
		return harness.Outdated
	case e.unpaid(), status == http.StatusUnauthorized, status == http.StatusForbidden,
		e.failure == "authentication_failed", e.result.APIError == "no_credential":
		return harness.CredentialRefused
	case status == http.StatusNotFound, refused && aboutModel.MatchString(e.result.Text):
		return harness.BadModel
	case status == http.StatusRequestEntityTooLarge:
		return harness.PromptTooLong
	case status == http.StatusRequestTimeout, status == http.StatusTooManyRequests,
		status >= http.StatusInternalServerError, status == 0 && e.failure != "invalid_request":
		return harness.APIUnavailable
	}
	return harness.Crashed // a request that the API rejects is not mended by waiting
}

func (e ending) unpaid() bool {
	return e.failure == "billing_error" || e.result.APIStatus == http.StatusPaymentRequired
}

func (e ending) sentence(q harness.Request, outcome harness.Outcome, masker *secret.Masker) string {
	switch outcome {
	case harness.Done:
		return "Claude finished."
	case harness.NoOutput:
		return "Claude ended without a reply in the required form." + e.quote(masker)
	case harness.MaxTurns:
		return fmt.Sprintf("Claude used all of its %d turns. Split the task, or raise claude.max_turns.", q.MaxTurns)
	case harness.BudgetCap:
		return fmt.Sprintf("Claude reached this run's cap of $%.2f.", q.MaxUSD)
	case harness.Timeout:
		return fmt.Sprintf("Claude did not finish within %s. Split the task, or raise claude.timeout.", q.Timeout)
	case harness.Silence:
		return fmt.Sprintf("Claude was silent for %s and was stopped.", q.SilenceTimeout)
	case harness.Interrupted:
		return "Claude was stopped before it finished."
	case harness.UsageLimit:
		if reset := e.rateLimit.reset(); !reset.IsZero() {
			return "Claude's usage limit is reached until " + reset.Format("2006-01-02 15:04 MST") + "."
		}
		return "Claude's usage limit is reached."
	case harness.AccountBlocked:
		if e.result.APIError == "org_disabled_credential" { // Claude Code has put advice of its own in place of the API's words
			return "The model's API refuses the account. It said: This organization has been disabled."
		}
		return "The model's API refuses the account." + e.quote(masker)
	case harness.Outdated:
		return "Update Claude Code; factory is tested with the version that `" + Install + "` installs." + e.quote(masker)
	case harness.CredentialRefused:
		if e.unpaid() {
			return "The model credential's account cannot pay. Add credit to it." + e.quote(masker)
		}
		// Claude Code's own advice, to run /login, does not apply here.
		return "The model credential was refused. " + work.Sentence(e.remedy) + e.quoteUpstream(masker)
	case harness.APIUnavailable:
		return "The model's API is unavailable." + e.quote(masker)
	case harness.BadModel:
		return fmt.Sprintf("The model %q does not exist or is closed to this account.", q.Model)
	case harness.PromptTooLong:
		return "The task is too long for the model. Shorten it, or split it."
	case harness.Refusal:
		return "The model declined the task. Reword it, or do it by hand."
	case harness.SessionNotFound:
		return "The conversation to resume was not found."
	default:
		return fmt.Sprintf("Claude Code ended unexpectedly with exit code %d.", e.exitCode) + e.quote(masker)
	}
}

// quote returns the run's last words, to follow a sentence.
func (e ending) quote(masker *secret.Masker) string {
	var said string
	if e.result != nil {
		said = readable(masker, e.result.Text+" "+strings.Join(e.result.Errors, " "))
	}
	if strings.TrimSpace(said) == "" {
		said = readable(masker, e.stderr)
		said = strings.ToValidUTF8(said[max(0, len(said)-maxQuote):], "")
	}
	if said = clip(said, maxQuote); said == "" {
		return ""
	}
	return " It said: " + said
}

// quoteUpstream returns the provider's own words, to follow a sentence.
func (e ending) quoteUpstream(masker *secret.Masker) string {
	if e.upstream == nil || e.upstream.Message == "" {
		return ""
	}
	return " It said: " + work.Sentence(clip(readable(masker, e.upstream.Message), maxQuote))
}
