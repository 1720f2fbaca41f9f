package work

import (
	"fmt"
	"slices"
	"strings"
)

// The causes in the standing of a blocked item.
const (
	causeOpen   = "dependency_open"
	causeCircle = "dependency_circle"
)

// Blockage is what an issue waits for before work on it begins.
type Blockage struct {
	Open   []IssueRef `json:"open,omitempty"`
	Unread []IssueRef `json:"unread,omitempty"` // factory cannot tell whether these are closed
	Circle []IssueRef `json:"circle,omitempty"` // from the issue back to itself, each blocked by the next
}

// Holds reports whether the issue has to wait.
func (b Blockage) Holds() bool { return len(b.Open)+len(b.Unread) > 0 }

// Equal reports whether two readings found the same.
func (b Blockage) Equal(other Blockage) bool {
	return slices.Equal(b.Open, other.Open) && slices.Equal(b.Unread, other.Unread) && slices.Equal(b.Circle, other.Circle)
}

// Awaited names the blockers.
func (b Blockage) Awaited() string {
	return refNames(slices.Concat(b.Open, b.Unread)) + " to be closed"
}

// Standing is that of the item which the blockage holds.
func (b Blockage) Standing(itemID int64) Standing {
	overrule := fmt.Sprintf("`factory retry %d` starts it now.", itemID)
	if len(b.Circle) > 0 {
		chain := make([]string, len(b.Circle))
		for i, ref := range b.Circle {
			chain[i] = ref.String()
		}
		return Standing{
			State: StandNeedsPerson, Headline: "waits in a circle", Cause: causeCircle, ItemID: itemID,
			Why:  "Its dependencies go in a circle: " + chain[0] + " is blocked by " + strings.Join(chain[1:], ", which is blocked by ") + ".",
			Next: "Remove one of those dependencies, or choose the issue that goes first. " + overrule,
		}
	}
	s := Standing{
		State: StandWaiting, Headline: "waiting", Cause: causeOpen, ItemID: itemID,
		Why: "It waits for " + b.Awaited() + ".", Next: "It then starts by itself. " + overrule,
	}
	if len(b.Unread) > 0 {
		s.Why += " factory could not read " + refNames(b.Unread) + "."
		s.Next = "Check the name, and that factory's credential can see it. " + overrule
	}
	return s
}

// Blocked reports whether the item waits for other issues, which a retry overrules.
func (s Standing) Blocked() bool {
	return s.Cause == causeOpen || s.Cause == causeCircle
}

func refNames(refs []IssueRef) string {
	const most = 10
	var names []string
	for _, ref := range refs[:min(len(refs), most)] {
		names = append(names, ref.String())
	}
	if len(refs) > most {
		names = append(names, fmt.Sprintf("%d more", len(refs)-most))
	}
	if last := len(names) - 1; last > 0 {
		return strings.Join(names[:last], ", ") + " and " + names[last]
	}
	return strings.Join(names, "")
}
