package harness

import (
	"fmt"
	"net/http"

	"github.com/atelier-works/factory/internal/work"
)

// Sentence tells a person of an outcome that means the same for every agent, and is empty for any other.
// quote is the run's last words, as Transcript.Quote gives them.
func (q Request) Sentence(agent work.Agent, outcome Outcome, quote string) string {
	name := agent.Title()
	switch outcome {
	case Done:
		return name + " finished."
	case NoOutput:
		return name + " ended without a reply in the required form." + quote
	case MaxTurns:
		return fmt.Sprintf("%s used all of its %d turns. Split the task, or raise claude.max_turns.", name, q.MaxTurns)
	case BudgetCap:
		return fmt.Sprintf("%s reached this run's cap of $%.2f.", name, q.MaxUSD)
	case Timeout:
		return fmt.Sprintf("%s did not finish within %s. Split the task, or raise claude.timeout.", name, q.Timeout)
	case Silence:
		return fmt.Sprintf("%s was silent for %s and was stopped.", name, q.SilenceTimeout)
	case Interrupted:
		return name + " was stopped before it finished."
	case AccountBlocked:
		return "The model's API refuses the account." + quote
	case APIUnavailable:
		return "The request to the model failed." + quote
	case BadModel:
		return fmt.Sprintf("The model %q does not exist or is closed to this account.", q.Model)
	case PromptTooLong:
		return "The task is too long for the model. Shorten it, or split it."
	case Refusal:
		return "The model declined the task. Reword it, or do it by hand."
	case SessionNotFound:
		return "The conversation to resume was not found."
	}
	return ""
}

// QuoteUpstream returns the provider's own words, if it refused the last request, to follow a sentence.
func (e Ending) QuoteUpstream(transcript Transcript) string {
	if e.Upstream == nil || e.Upstream.Message == "" {
		return ""
	}
	return transcript.Quote(work.Sentence(e.Upstream.Message), "")
}

// QuoteOutage returns what the gateway saw of an outage, or else the run's last words.
// Those name the gateway's port as the API's address, which means nothing to a reader.
func (e Ending) QuoteOutage(transcript Transcript, lastWords string) string {
	switch {
	case e.Upstream == nil:
		return lastWords
	case e.Upstream.Status == 0: // the words are the gateway's own
		return " " + transcript.Line(e.Upstream.Message) + "."
	case e.Upstream.Status > http.StatusOK:
		return fmt.Sprintf(" It answered %d.", e.Upstream.Status) + e.QuoteUpstream(transcript)
	}
	return e.QuoteUpstream(transcript)
}
