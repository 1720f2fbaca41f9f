package work

import "testing"

func TestReadinessFollowsFromTheBlockers(t *testing.T) {
	draft, red := Blocker{Code: IsDraft}, Blocker{Code: CIFailed, Names: []string{"test"}, Tried: true}
	for _, c := range []struct {
		blockers  []Blocker
		state     ReadyState
		mover     Mover
		why, next string
	}{
		{nil, ReadyToMerge, ByMaintainer, "It is ready to merge.", "Read it and merge it."},
		{[]Blocker{draft}, ReadyForReview, ByReviewer, "It is ready for review. It is a draft.", "Read it and take it out of draft."},
		{[]Blocker{{Code: CIRunning}}, Held, ByCI, "It waits for CI.", ""},
		{[]Blocker{draft, red}, Held, ByMaintainer, "CI fails: test. factory has tried, and changed nothing. It is a draft.", "Push a fix to its branch."},
	} {
		if got := ReadinessOf(c.blockers...); got.State != c.state || got.Mover != c.mover || got.Why() != c.why || got.Next() != c.next {
			t.Errorf("%v: got %s by %s, %q, %q", c.blockers, got.State, got.Mover, got.Why(), got.Next())
		}
	}
}
