// Package work is the vocabulary of factory: items, their statuses, the moves
// between them and the reasons for stopping. It does no I/O.
package work

import "slices"

// Kind is the sort of job that an item stands for.
type Kind string

// The kinds of item.
const (
	Issue    Kind = "issue"
	PRReview Kind = "pr_review"
	PRFix    Kind = "pr_fix"
	Audit    Kind = "audit"
)

// Kinds lists every kind.
func Kinds() []Kind { return []Kind{Issue, PRReview, PRFix, Audit} }

// OnPull reports whether an item of this kind works on a pull request.
func (k Kind) OnPull() bool { return k == PRReview || k == PRFix }

// Status is the whole state of an item.
type Status string

// The statuses of an item.
const (
	Picked            Status = "picked"
	Drafting          Status = "requirements_generating"
	AwaitingApproval  Status = "awaiting_approval"
	Approved          Status = "approved"
	Implementing      Status = "implementing"
	PROpen            Status = "pr_open"
	Reviewing         Status = "reviewing"
	Reviewed          Status = "reviewed"
	Fixing            Status = "fixing"
	RereviewRequested Status = "rereview_requested"
	Auditing          Status = "auditing"
	Audited           Status = "audited"
	Expired           Status = "expired"
	Blocked           Status = "blocked"
	NeedsHuman        Status = "needs_human"
	Failed            Status = "failed"
	Cancelled         Status = "cancelled"
)

// Statuses lists every status.
func Statuses() []Status {
	return []Status{
		Picked, Drafting, AwaitingApproval, Approved, Implementing, PROpen, Reviewing, Reviewed, Fixing,
		RereviewRequested, Auditing, Audited, Expired, Blocked, NeedsHuman, Failed, Cancelled,
	}
}

// Active reports whether an item in this status still has something coming.
// The column work_items.active says the same in SQL.
func (s Status) Active() bool {
	return slices.Contains([]Status{Picked, Drafting, AwaitingApproval, Implementing, Reviewing, Fixing, Auditing}, s)
}

// Stopped reports whether the item ended short and a person may retry it.
func (s Status) Stopped() bool {
	return slices.Contains([]Status{Failed, NeedsHuman, Blocked, Expired}, s)
}

// First is the status in which an item of this kind is created.
func (k Kind) First() Status {
	return map[Kind]Status{Issue: Picked, PRReview: Reviewing, PRFix: Fixing, Audit: Auditing}[k]
}

// moves is the transition table, apart from the moves that CanMove gives every kind.
var moves = map[Kind]map[Status][]Status{
	Issue: {
		Picked:           {Drafting, Approved, Implementing}, // the last two without a draft
		Drafting:         {AwaitingApproval, Implementing, Approved},
		AwaitingApproval: {Approved, Drafting, Implementing, Expired},
		Approved:         {Implementing},
		Implementing:     {PROpen, Drafting, AwaitingApproval, Approved}, // Approved is also the end of a workflow that opens no pull request
	},
	PRReview: {
		Reviewing: {Reviewed, Blocked},
	},
	PRFix: {
		Fixing:           {RereviewRequested, Reviewed, AwaitingApproval, Blocked},
		AwaitingApproval: {Fixing, Expired},
	},
	Audit: {
		Auditing: {Audited},
	},
}

// CanStay reports whether an item may stay in a status for several runs. An issue does so
// for the steps of its workflow, and after it has waited for its blockers.
func (k Kind) CanStay(status Status) bool {
	return k == Issue && (status == Picked || status == Drafting || status == Implementing)
}

// CanMove reports whether an item of this kind may go from one status to another.
func (k Kind) CanMove(from, to Status) bool {
	switch {
	case from.Stopped(): // a retry
		return to.Active() && moves[k][to] != nil
	case from.Active() && (to == NeedsHuman || to == Failed || to == Cancelled):
		return moves[k][from] != nil
	default:
		return slices.Contains(moves[k][from], to)
	}
}
