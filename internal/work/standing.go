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
	Workflow, Step string // empty at a built-in step, for which the status speaks
	RequestID      int64  // of the pending request that it waits for
	RequestKind    RequestKind
	WaitsFor       string    // what its run is parked for, or a server that keeps it waiting
	Blockage       *Blockage // the issues that it waits for before it begins
	ReplacedBy     int64     // a newer item of its kind on its issue or pull request
	Dismissal      *Reason   // why it was put away, if it was
}

// PullFacts is what a standing needs to know of the pull request that an item opened or works on.
type PullFacts struct {
	State     string // open, merged or closed; empty until it is tracked
	Own       bool   // factory opened it
	ByBot     bool   // it is looked after as a dependency update
	Outdated  bool   // an item on it has moved since it was read
	PausedBy  string // who has taken it over
	Readiness Readiness

	// Ready, Stuck and Sentence stand in for a readiness that has not been read since an upgrade.
	Ready    bool
	Stuck    string
	Sentence string

	Latest     ItemFacts // the active item on it, or else the newest; zero if it has none
	LabelledID int64     // the newest item on it that follows up no other
}

// StandingOf says where an item's work stands. An item that has ended well
// speaks for its pull request if it began the work on it.
func StandingOf(it ItemFacts, pull PullFacts) Standing {
	leads := it.Status == PROpen || !pull.Own && it.ID == pull.LabelledID
	// Nothing else could speak for a dependency update whose first item ended badly, and on which work has gone on.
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
		if s.State = StandNeedsPerson; it.Status == Blocked {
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

func (p PullFacts) ended() bool { return p.State == "merged" || p.State == "closed" }

func (p PullFacts) endStanding() Standing {
	if p.State == "merged" {
		return Standing{State: StandMerged, Headline: "merged", Why: "Its pull request was merged."}
	}
	return Standing{State: StandClosed, Headline: "closed", Why: "Its pull request was closed without being merged."}
}

func (p PullFacts) pausedStanding() Standing {
	pause := Blocker{Code: Paused, Names: []string{p.PausedBy}}
	return Standing{State: StandWaiting, Headline: "paused", Cause: string(Paused), Why: pause.Why(), Next: pause.Next()}
}

// heldByStop reports whether the stop of the latest item is still the last word. A later push can overtake it.
func (p PullFacts) heldByStop() bool {
	if p.Outdated || !p.Own && !p.ByBot {
		return true
	}
	if p.Readiness.State == "" {
		return !p.Ready && p.Stuck == ""
	}
	return p.Readiness.cause() == ItemStopped || p.Readiness.cause() == BudgetSpent
}

const takeOver = "Take it further on GitHub."

func (p PullFacts) openStanding() Standing {
	r := p.Readiness
	switch {
	case p.Outdated, r.cause() == Paused, r.State == "" && p.Sentence == "" && p.Stuck == "" && !p.Ready:
		return Standing{State: StandWorking, Headline: PROpen.Name(), Why: "factory is about to read its pull request."}
	case r.State == "":
		return p.upgradedStanding()
	}
	s := Standing{Cause: string(r.cause()), Why: r.Why(), Next: r.Next()}
	switch {
	case r.Ready():
		s.State, s.Headline, s.Unverified = StandReady, r.Headline(), r.Unverified
	case r.Mover == ByFactory && r.cause() != AwaitsTurn:
		s.State, s.Headline = StandWorking, "at work"
	case r.Mover == ByMaintainer, r.Mover == ByReviewer && p.Stuck != "":
		s.State, s.Headline, s.Next = StandNeedsPerson, NeedsHuman.Name(), cmp.Or(s.Next, takeOver)
	default:
		s.State, s.Headline = StandWaiting, "waiting"
	}
	return s
}

// upgradedStanding never says "ready to merge", since an earlier release said that without asking GitHub.
func (p PullFacts) upgradedStanding() Standing {
	switch {
	case p.Stuck != "":
		return Standing{State: StandNeedsPerson, Headline: NeedsHuman.Name(), Cause: p.Stuck, Why: p.Sentence, Next: takeOver}
	case p.Ready:
		return Standing{
			State: StandReady, Headline: Readiness{State: ReadyForReview}.Headline(),
			Why: "It is ready for review. factory has yet to ask GitHub whether it can be merged.", Next: "Read it.",
		}
	}
	return Standing{State: StandWaiting, Headline: "waiting", Why: p.Sentence}
}

func (r Readiness) cause() BlockerCode {
	if len(r.Blockers) == 0 {
		return ""
	}
	return r.Blockers[0].Code
}
