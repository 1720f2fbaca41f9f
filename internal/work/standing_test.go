package work

import (
	"fmt"
	"strings"
	"testing"
)

func TestWhereWorkStands(t *testing.T) {
	reason := Reason{Code: "no_change", Message: "Nothing changed.", Next: "Retry it."}
	opened, reviewed := ItemFacts{ID: 1, Status: PROpen}, ItemFacts{ID: 1, Status: Reviewed}
	fixing, failed := ItemFacts{ID: 2, Status: Fixing}, ItemFacts{ID: 2, Status: Failed, Reason: reason}
	own := func(latest ItemFacts, codes ...BlockerCode) PullFacts {
		var blockers []Blocker
		for _, code := range codes {
			blockers = append(blockers, Blocker{Code: code})
		}
		return PullFacts{State: "open", Own: true, Latest: latest, Readiness: ReadinessOf(blockers...)}
	}
	with := func(pull PullFacts, change func(*PullFacts)) PullFacts { change(&pull); return pull }
	outdated := func(p *PullFacts) { p.Outdated = true }
	var none ItemFacts
	theirs := PullFacts{State: "open", LabelledID: 1, Latest: reviewed, Readiness: ReadinessOf(Blocker{Code: UpToAuthor})}

	for name, c := range map[string]struct {
		item       ItemFacts
		pull       PullFacts
		want, says string // state, headline and the item spoken of; part of why and next
	}{
		"at work":          {ItemFacts{ID: 1, Status: Drafting}, PullFacts{}, "working, drafting, 1", "is drafting"},
		"parked":           {ItemFacts{ID: 1, Status: Drafting, WaitsFor: "GitHub"}, PullFacts{}, "waiting, waiting, 1", "It waits for GitHub."},
		"asked":            {ItemFacts{ID: 1, Status: AwaitingApproval, RequestID: 7}, PullFacts{}, "needs_decision, awaiting approval, 1", "`factory approve 7`"},
		"decided":          {ItemFacts{ID: 1, Status: AwaitingApproval}, PullFacts{}, "working, decided, 1", "applying"},
		"stopped":          {failed, PullFacts{}, "needs_person, failed, 2", "Nothing changed. Retry it."},
		"blocked":          {ItemFacts{ID: 1, Status: Blocked, Reason: reason}, PullFacts{}, "needs_person, needs a person, 1", "Retry it."},
		"replaced":         {ItemFacts{ID: 1, Status: Failed, Reason: reason, ReplacedBy: 5}, PullFacts{}, "closed, replaced, 1", "Item 5"},
		"cancelled":        {ItemFacts{ID: 1, Status: Cancelled, Reason: Closed}, PullFacts{}, "closed, cancelled, 1", "closed on GitHub"},
		"only to approval": {ItemFacts{ID: 1, Status: Approved}, PullFacts{}, "done, approved, 1", "on the issue"},

		"paused":          {opened, with(own(none), func(p *PullFacts) { p.PausedBy = "ann" }), "waiting, paused, 0", "ann has taken it over"},
		"just resumed":    {opened, own(none, Paused), "working, pull request, 0", "about to read"},
		"not tracked yet": {opened, PullFacts{}, "working, pull request, 0", "about to read"},
		"mergeable":       {opened, own(none), "ready, ready to merge, 0", "merge it"},
		"a draft":         {opened, own(none, IsDraft), "ready, ready for review, 0", "out of draft"},
		"unverified": {
			opened, with(own(none), func(p *PullFacts) { p.Readiness.Unverified = true }), "ready, ready to merge, but unverified, 0", "unverified",
		},
		"CI runs":           {opened, own(none, IsDraft, CIRunning), "waiting, waiting, 0", "waits for CI"},
		"changes requested": {opened, own(none, ChangesAsked), "waiting, waiting, 0", "request for changes"},
		"stuck on threads": {
			opened, with(own(none, OpenThreads), func(p *PullFacts) { p.Stuck = string(OpenThreads) }), "needs_person, needs a person, 0", "Resolve",
		},
		"a missing check": {opened, own(none, CheckMissing), "needs_person, needs a person, 0", "has not started"},
		"being updated":   {opened, own(none, AtWork), "working, at work, 0", "at work"},
		"merged":          {opened, PullFacts{State: "merged", Own: true, Latest: failed}, "merged, merged, 0", "was merged"},
		"closed":          {opened, PullFacts{State: "closed", Own: true}, "closed, closed, 0", "without being merged"},

		"a fix starts while ready": {opened, own(fixing), "working, fixing, 2", "is fixing"},
		"a fix ends while ready":   {opened, with(own(ItemFacts{ID: 2, Status: RereviewRequested}), outdated), "working, pull request, 0", "about to read"},
		"a fix has just stopped":   {opened, with(own(failed), outdated), "needs_person, failed, 2", "Retry it."},
		"a fix holds it":           {opened, own(failed, ItemStopped), "needs_person, failed, 2", "Retry it."},
		"a fix was cancelled":      {opened, own(ItemFacts{ID: 2, Status: Cancelled}, ItemStopped), "needs_person, needs a person, 0", "on GitHub"},
		"pushed past a stop":       {opened, own(failed, CIRunning), "waiting, waiting, 0", "waits for CI"},
		"a stop, then ready":       {failed, own(failed), "closed, no longer needed, 2", "without it"},
		"a stop while ready":       {failed, with(own(failed), outdated), "needs_person, failed, 2", "Retry it."},
		"a stop, then merged":      {failed, PullFacts{State: "merged"}, "merged, merged, 0", "was merged"},
		"a finished follow-up":     {reviewed, with(own(reviewed), func(p *PullFacts) { p.LabelledID = 1 }), "done, reviewed, 1", "This item pushed nothing"},

		"another's":                 {reviewed, theirs, "done, reviewed, 1", "This item pushed nothing"},
		"another's, at work again":  {reviewed, with(theirs, func(p *PullFacts) { p.Latest = fixing }), "working, fixing, 2", "is fixing"},
		"another's, labelled again": {reviewed, with(theirs, func(p *PullFacts) { p.Latest, p.LabelledID = fixing, 2 }), "done, reviewed, 1", "This item pushed nothing"},

		"upgraded, ready":   {opened, PullFacts{State: "open", Own: true, Ready: true}, "ready, ready for review, 0", "yet to ask GitHub"},
		"upgraded, stuck":   {opened, PullFacts{State: "open", Own: true, Stuck: "ci_failed", Sentence: "CI fails."}, "needs_person, needs a person, 0", "CI fails."},
		"upgraded, waiting": {opened, PullFacts{State: "open", Own: true, Sentence: "It waits for CI."}, "waiting, waiting, 0", "waits for CI"},
		"upgraded, stopped": {opened, PullFacts{State: "open", Own: true, Sentence: "It stopped.", Latest: failed}, "needs_person, failed, 2", "Retry it."},
	} {
		s := StandingOf(c.item, c.pull)
		got := fmt.Sprintf("%s, %s, %d", s.State, s.Headline, s.ItemID)
		if got != c.want || !strings.Contains(s.Why+" "+s.Next, c.says) || s.Unverified != (name == "unverified") {
			t.Errorf("%s: got %+v, want %s, saying %q", name, s, c.want, c.says)
		}
	}
}

func TestEveryStatusHasAStandingWithACause(t *testing.T) {
	for _, status := range Statuses() {
		it := ItemFacts{ID: 1, Status: status}
		if status.Stopped() || status == Cancelled {
			it.Reason = Gone
		}
		if s := StandingOf(it, PullFacts{}); s.State == "" || s.Headline == "" || s.Why == "" {
			t.Errorf("%s: got %+v", status, s)
		}
	}
}
