package work

import "cmp"

// The states of a pull request.
const (
	PullOpen   = "open"
	PullMerged = "merged"
	PullClosed = "closed"
)

// PullFacts is what a standing needs to know of the pull request that an item opened or works on.
type PullFacts struct {
	State     string // empty until it is tracked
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

func (p PullFacts) ended() bool { return p.State == PullMerged || p.State == PullClosed }

func (p PullFacts) endStanding() Standing {
	if p.State == PullMerged {
		return Standing{State: StandMerged, Headline: "merged", Why: "Its pull request was merged."}
	}
	return Standing{State: StandClosed, Headline: "closed", Why: "Its pull request was closed without being merged."}
}

func (p PullFacts) pausedStanding() Standing {
	pause := Blocker{Code: Paused, Names: []string{p.PausedBy}}
	return Standing{State: StandWaiting, Headline: "paused", Cause: string(Paused), Why: pause.Why(), Next: pause.Next()}
}

// heldByStop reports whether the latest item, which has stopped, is still what holds the pull request back.
// A later push can change that.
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

// upgradedStanding is for a pull request that has not been read since an upgrade. It never
// says "ready to merge", since release 1 said that without asking GitHub.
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
