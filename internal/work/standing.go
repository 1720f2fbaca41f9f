package work

import (
	"cmp"
	"fmt"
	"strings"
)

// StandingState says who acts next on a piece of work, or that nobody does.
type StandingState string

// The states.
const (
	StandWorking       StandingState = "working"
	StandWaiting       StandingState = "waiting"
	StandNeedsDecision StandingState = "needs_decision"
	StandNeedsPerson   StandingState = "needs_person"
	StandReady         StandingState = "ready"
	StandMerged        StandingState = "merged"
	StandClosed        StandingState = "closed"
	StandDone          StandingState = "done"
)

// StandingStates lists every state.
func StandingStates() []StandingState {
	return []StandingState{
		StandWorking, StandWaiting, StandNeedsDecision, StandNeedsPerson, StandReady, StandMerged, StandClosed, StandDone,
	}
}

// Standing is where a piece of work stands, why, and what moves it on.
type Standing struct {
	State      StandingState `json:"state"`
	Headline   string        `json:"headline" jsonschema:"The state in a few words, such as: ready for review."`
	Cause      string        `json:"cause,omitempty" jsonschema:"The code of a stop, or of what holds a pull request back."`
	Why        string        `json:"why"`
	Next       string        `json:"next" jsonschema:"What a person can do. Empty if there is nothing to do."`
	ItemID     int64         `json:"item_id,omitempty" jsonschema:"The item that it speaks of: this one, or a review or fix of its pull request. Absent if it speaks of the pull request itself."`
	Unverified bool          `json:"unverified,omitempty" jsonschema:"It is ready, but factory's own checks could not verify its head."`
}

// ItemFacts is what a standing needs to know of one item.
type ItemFacts struct {
	ID             int64
	Status         Status
	Reason         Reason
	Workflow, Step string // Step is empty at a built-in step, where the status says enough
	RequestID      int64  // of the pending request that it waits for
	RequestKind    RequestKind
	WaitsFor       string    // what its run is parked for, or a server that keeps it waiting
	Blockage       *Blockage // the issues that it waits for before it begins
	ReplacedBy     int64     // a newer item of its kind on its issue or pull request
	Dismissal      *Reason   // why it was put away, if it was
}

// StandingOf says where an item's work stands. The item that began the work on a
// pull request leads it: once that item has ended well, it shows the pull request's standing.
func StandingOf(it ItemFacts, pull PullFacts) Standing {
	leads := it.Status == PROpen || !pull.Own && it.ID == pull.LabelledID
	// Work on a dependency update may go on after its first item ended badly, and no other item could show that.
	overtaken := pull.ByBot && leads && pull.Latest.ID != it.ID
	switch {
	case pull.PausedBy != "" && !pull.ended() && (leads || it.Status.Active()):
		return pull.pausedStanding()
	case it.Status.Active(), it.Status == Cancelled && !overtaken:
		return it.Standing()
	case it.Status.Stopped() && !overtaken:
		return stoppedStanding(it, pull)
	case !leads:
		return it.Standing()
	case pull.ended():
		return pull.endStanding()
	case pull.Latest.Status.Active(), pull.Latest.Status.Stopped() && pull.Latest.Dismissal == nil && pull.heldByStop():
		return pull.Latest.Standing()
	case it.Status == PROpen, pull.ByBot, pull.Stuck != "" && !pull.Outdated:
		return pull.openStanding()
	}
	return it.Standing() // someone else's pull request is up to its author
}

// stoppedStanding asks for no person once the stop has ceased to matter.
func stoppedStanding(it ItemFacts, pull PullFacts) Standing {
	switch {
	case pull.ended():
		return pull.endStanding()
	case it.ReplacedBy == 0 && pull.Readiness.Ready() && !pull.Outdated:
		return Standing{State: StandClosed, Headline: "no longer needed", Why: "Its pull request became ready without it.", ItemID: it.ID}
	}
	return it.Standing()
}

// Standing is that of the item alone, without regard to a pull request.
func (it ItemFacts) Standing() Standing {
	s := Standing{Headline: it.Status.Name(), ItemID: it.ID, Cause: it.Reason.Code, Why: it.Reason.Message, Next: it.Reason.Next}
	switch {
	case it.Status == Cancelled:
		s.State = StandClosed
	case it.Status.Stopped() && it.ReplacedBy != 0:
		s.State, s.Headline, s.Cause = StandClosed, "replaced", "superseded"
		s.Why, s.Next = fmt.Sprintf("Item %d has taken its place.", it.ReplacedBy), ""
	case it.Status.Stopped() && it.Dismissal != nil:
		s.State, s.Headline, s.Cause = StandClosed, "dismissed", it.Dismissal.Code
		s.Why, s.Next = it.Dismissal.Message+" Before that, it had stopped: "+it.Reason.Message, it.Dismissal.Next
	case it.Status.Stopped():
		s.State = StandNeedsPerson
		if it.Status == Blocked {
			s.Headline = NeedsHuman.Name()
		}
	case !it.Status.Active() && it.Reason.Code != "":
		s.State, s.Headline = StandDone, strings.ReplaceAll(it.Reason.Code, "_", " ")
	case !it.Status.Active():
		s.State, s.Why = StandDone, statusSentences[it.Status]
	case it.RequestKind == StepRequest:
		s.State, s.Why, s.Next = StandNeedsDecision, "The step "+cmp.Or(it.Step, "at hand")+" waits for a decision.", HowToDecide(it.ID, it.RequestID)
	case it.RequestID != 0:
		what := "draft"
		if it.RequestKind == ChangeRequest {
			what = "change"
		}
		s.State, s.Why, s.Next = StandNeedsDecision, "A "+what+" waits for a decision.", HowToDecide(it.ID, it.RequestID)
	case it.Status == Picked && it.Blockage != nil:
		return it.Blockage.Standing(it.ID)
	case it.WaitsFor != "":
		s.State, s.Headline, s.Why = StandWaiting, "waiting", Sentence("It waits for "+it.WaitsFor)
	case it.Status == AwaitingApproval:
		s.State, s.Headline, s.Why = StandWorking, "decided", "factory is applying the decision."
	case it.Step != "":
		s.State, s.Headline, s.Why = StandWorking, it.Step, fmt.Sprintf("factory is at the step %s of the workflow %s.", it.Step, it.Workflow)
	default:
		s.State, s.Why = StandWorking, statusSentences[it.Status]
	}
	return s
}
