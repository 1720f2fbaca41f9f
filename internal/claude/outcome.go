package claude

import (
	"bytes"
	"fmt"
	"net/http"
	"regexp"
	"strings"

	"github.com/atelier-works/factory/internal/harness"
	"github.com/atelier-works/factory/internal/secret"
	"github.com/atelier-works/factory/internal/work"
)

// ending is everything that is known about a run once it is over.
type ending struct {
	facts
	harness.Ending
	remedy string // for a refused credential
}

// classify is the one place that decides what a run came to.
func classify(q harness.Request, e ending, masker *secret.Masker) harness.Result {
	result := harness.Result{Outcome: e.outcome(), Turns: e.responses}
	switch result.Outcome {
	case harness.Done:
		result.Output = e.result.Output
	case harness.UsageLimit:
		result.ResetsAt = e.limit().moment("Reset")
	}
	// A session that was not found reports zero, which is not the session's cost.
	if r := e.result; r != nil && r.CostUSD != nil && *r.CostUSD >= 0 && result.Outcome != harness.SessionNotFound {
		result.CostUSD, result.CostReported = *r.CostUSD, true
	}
	result.Message = e.sentence(q, result.Outcome, harness.Transcript{Masker: masker})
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
	case e.CapMet && reported != harness.Done: // Claude Code takes the refusal for the API's
		return harness.BudgetCap
	case reported != harness.Crashed:
		return reported
	case e.Stopped != "":
		return e.Stopped
	case e.start == harness.Start{} && strings.HasPrefix(e.Stderr, "error: unknown option"):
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
	case e.result.APIError == "usage_limit_reached" && (e.Upstream == nil || e.limit().usedUp()),
		status == http.StatusTooManyRequests && e.limit().refuses() && e.limit().get("Reset") != "":
		return harness.UsageLimit
	case e.result.APIError == "org_disabled_credential", refused && aboutAccount.MatchString(e.result.Text):
		return harness.AccountBlocked
	case refused && aboutVersion.MatchString(e.result.Text):
		return harness.Outdated
	case e.unpaid(), e.failure == "authentication_failed", e.result.APIError == "no_credential":
		return harness.CredentialRefused
	case status == http.StatusBadRequest && aboutModel.MatchString(e.result.Text):
		return harness.BadModel
	case status == 0 && e.failure == "invalid_request":
		return harness.Crashed
	}
	return harness.OutcomeOfStatus(e.result.APIStatus)
}

// limit is what the last request's refusal said of the allowance.
func (e ending) limit() limitHeader {
	if e.Upstream == nil {
		return nil
	}
	return limitHeader(e.Upstream.Header)
}

func (e ending) unpaid() bool {
	return e.failure == "billing_error" || e.result.APIStatus == http.StatusPaymentRequired
}

func (e ending) sentence(q harness.Request, outcome harness.Outcome, transcript harness.Transcript) string {
	var said string
	if e.result != nil {
		said = e.result.Text + " " + strings.Join(e.result.Errors, " ")
	}
	quote := transcript.Quote(said, e.Stderr)
	switch outcome {
	case harness.UsageLimit:
		if reset := e.limit().moment("Reset"); !reset.IsZero() {
			return "Claude's usage limit is reached until " + reset.Format("2006-01-02 15:04 MST") + "."
		}
		return "Claude's usage limit is reached."
	case harness.AccountBlocked:
		if e.result.APIError == "org_disabled_credential" { // Claude Code has put advice of its own in place of the API's words
			quote = " It said: This organization has been disabled."
		}
	case harness.APIUnavailable:
		quote = e.QuoteOutage(transcript, quote)
	case harness.Outdated:
		return "Update Claude Code; factory is tested with the version that `" + Install + "` installs." + quote
	case harness.CredentialRefused:
		if e.unpaid() {
			return "The model credential's account cannot pay. Add credit to it." + quote
		}
		// Claude Code's own advice, to run /login, does not apply here.
		return "The model credential was refused. " + work.Sentence(e.remedy) + e.QuoteUpstream(transcript)
	case harness.Crashed:
		return fmt.Sprintf("Claude Code ended unexpectedly with exit code %d.", e.ExitCode) + quote
	}
	return q.Sentence(work.Claude, outcome, quote)
}
