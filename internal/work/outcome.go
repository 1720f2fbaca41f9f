package work

import (
	"fmt"
)

// Reason says why an item ended short.
type Reason struct {
	Code    string `json:"code"`    // stable, for scripts
	Message string `json:"message"` // a sentence for a person
	Next    string `json:"next"`    // what that person can do; "{id}" stands for the item's id
}

// Outcome is a move that a stage, a decision or a person asks for.
type Outcome struct {
	To      Status `json:"to"`
	Message string `json:"message"` // for the item's timeline; Reason.Message if empty
	Reason  Reason `json:"reason"`
	Actor   string `json:"actor"` // the person behind the move, if any

	NewAttempt bool     `json:"new_attempt"` // the move starts another draft
	Resume     Status   `json:"resume"`      // where a retry goes, if not where the item is
	Ask        *Request `json:"ask"`         // what a person has to decide

	PRNumber int    `json:"pr_number"`
	PRURL    string `json:"pr_url"`
}

// Ask makes an item wait for a decision.
func Ask(request Request, message string) Outcome {
	return Outcome{To: AwaitingApproval, Ask: &request, Message: message}
}

// Finish ends an issue's item well, without a pull request. The code is also its headline, such as "answered".
func Finish(code, message, next string) Outcome {
	return Outcome{To: Approved, Reason: Reason{Code: code, Message: message, Next: next}}
}

// Redraft sends an issue back for another draft, or to a person once its attempts are spent.
func Redraft(it Item, maxAttempts int, why string) Outcome {
	if it.Attempt-it.FirstAttempt+1 < maxAttempts {
		return Outcome{To: Drafting, NewAttempt: true, Message: why}
	}
	return Outcome{To: NeedsHuman, NewAttempt: true, Resume: Drafting, Reason: Reason{
		Code: "max_attempts", Message: fmt.Sprintf("No draft held up, and `max_attempts` is %d. %s", maxAttempts, why),
		Next: "Make the issue more precise and label it again, or run `factory retry {id} --note TEXT` for more drafts.",
	}}
}

// Refusal is the error for something that a person asked for and that the
// state of things does not allow.
type Refusal struct {
	Code    string
	Message string
	Diff    string // of an edit that is the cause, if one is
}

func (r *Refusal) Error() string {
	if r.Diff == "" {
		return r.Message
	}
	return r.Message + "\n" + r.Diff
}

// Refuse returns a Refusal.
func Refuse(code, message string) error { return &Refusal{Code: code, Message: message} }

// The reasons for cancelling an item whose issue or pull request is not there to work on.
var (
	Closed = Reason{Code: "closed", Message: "It was closed on GitHub.", Next: "Reopen it and label it again to start afresh."}
	Gone   = Reason{Code: "issue_gone", Message: "The issue was deleted or moved to another repository.", Next: "If it was moved, label it there."}
)

// KeptEdits says how to get at a cancelled item's work.
const KeptEdits = "Any edits are kept: `factory diff {id}` shows them, and `factory checkout {id}` puts them on a branch."

// CancelledBy is the reason for cancelling an item at a person's request.
func CancelledBy(actor string) Reason {
	return Reason{Code: "cancelled", Message: "Cancelled by " + actor + ".", Next: KeptEdits + " Label it again to start afresh."}
}
