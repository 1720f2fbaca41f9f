package harness

import (
	"encoding/json"
	"time"

	"github.com/atelier-works/factory/internal/sandbox"
	"github.com/atelier-works/factory/internal/work"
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
	Interrupted       Outcome = "interrupted"        // the context ended, or the run stopped for no known fault of its own
	UsageLimit        Outcome = "usage_limit"        // the subscription is used up until Result.ResetsAt
	Overage           Outcome = "overage"            // stopped, since it had gone into paid extra usage
	AccountBlocked    Outcome = "account_blocked"    // out of credit, at its spend limit, or disabled
	Outdated          Outcome = "outdated"           // the agent's program is too old for factory or for the API
	CredentialRefused Outcome = "credential_refused" // invalid or expired
	APIUnavailable    Outcome = "api_unavailable"    // an outage, an overload, a throttle or no connection
	BadModel          Outcome = "bad_model"          // the API does not know Request.Model
	NoPrice           Outcome = "no_price"           // not started, since nobody could say what Request.Model costs
	PromptTooLong     Outcome = "prompt_too_long"    // the conversation does not fit the model
	Refusal           Outcome = "refusal"            // the model declined the task
	SessionNotFound   Outcome = "session_not_found"  // there is no conversation to resume
	OverLimit         Outcome = "over_limit"         // the sandbox stopped it at Result.Strain.Exceeded
	Crashed           Outcome = "crashed"            // anything else
)

// Result says how a run ended and what it cost.
type Result struct {
	Outcome Outcome
	// Message is a sentence about the outcome, for a person.
	Message string
	// Output is the structured reply when the outcome is Done.
	Output json.RawMessage
	// Heard is the newest of Request.Messages that Output takes account of, or 0.
	Heard int64
	// ResetsAt is when a UsageLimit ends, or zero if the API did not say.
	ResetsAt time.Time

	// CostUSD is the agent's own figure, if CostReported. It covers the whole
	// session: this run, and the earlier runs of it that reported theirs.
	CostUSD      float64
	CostReported bool
	// Usage covers this run alone, and is known even when the run was killed.
	Usage Usage

	// Turns counts the model's responses in this run.
	Turns int
	// RefusedHosts are those that the sandbox kept the run from reaching.
	RefusedHosts []string
	// MirrorFault is the first thing that was wrong with a mirror that the run asked, if any was.
	MirrorFault work.Reason
	// Strain is the limit or the shortage that the sandbox saw the run meet.
	Strain sandbox.Strain
	// MCP has those of Request.MCP that the agent tried to start.
	MCP []MCPStatus
}
