package work

import "fmt"

// Name is the status as people say it.
func (s Status) Name() string {
	switch s {
	case Picked:
		return "queued"
	case Drafting:
		return "drafting"
	case AwaitingApproval:
		return "awaiting approval"
	case PROpen:
		return "pull request"
	case RereviewRequested:
		return "fixed"
	case NeedsHuman:
		return "needs a person"
	}
	return string(s)
}

// statusSentences explains the statuses that have no reason and no request to do so.
var statusSentences = map[Status]string{
	Picked:            "factory is about to draft the requirements.",
	Drafting:          "factory is drafting the requirements.",
	Approved:          "Its requirements are approved, and are on the issue.",
	Implementing:      "factory is making the change.",
	PROpen:            "factory opened a pull request.",
	Reviewing:         "factory is reviewing the pull request.",
	Reviewed:          "factory has read the pull request. This item pushed nothing to it.",
	Fixing:            "factory is fixing the pull request.",
	RereviewRequested: "factory pushed a commit to the pull request.",
	Auditing:          "factory is auditing its own records.",
	Audited:           "The audit is finished.",
}

// HowToDecide names the commands with which a person decides an item's request.
func HowToDecide(itemID, requestID int64) string {
	return fmt.Sprintf("Read it with `factory show %d`, then `factory approve %d` or `factory reject %[2]d --reason TEXT`.", itemID, requestID)
}
