package change

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/atelier-works/factory/internal/prompt"
	"github.com/atelier-works/factory/internal/work"
)

type anyReply struct{}

func (anyReply) Basics() Basics { return Basics{} }

func TestWhenTheLoopGivesUp(t *testing.T) {
	t.Parallel()
	type round = progress[anyReply]
	failed := func(tree string) round { return round{Tree: tree, Retries: 1, Feedback: "Not yet."} }
	doubted := round{Tree: "a", Retries: 1, Doubts: []string{"proof"}}
	beforeRetry := round{Tree: "a", Feedback: "Not yet."}
	for name, c := range map[string]struct {
		rounds []round
		want   string
	}{
		"three different failures":       {[]round{failed("a"), failed("b"), failed("c")}, "rounds_exhausted in round 3"},
		"the same change twice":          {[]round{failed("a"), failed("a")}, "no_progress in round 2"},
		"a doubt uses up no round":       {[]round{doubted, failed("a"), failed("b")}, ""},
		"rounds before a retry are free": {[]round{beforeRetry, beforeRetry, failed("a"), failed("b")}, ""},
	} {
		got, counted, last := "", 0, round{}
		for i, now := range c.rounds {
			var err error
			counted, err = countRound(counted, 3, 1, last, now)
			if stop, ok := errors.AsType[*work.Stop](err); ok {
				got = fmt.Sprintf("%s in round %d", stop.Reason.Code, i+1)
				break
			}
			last = now
		}
		if got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestWhenKeptWorkNeedsAnotherRound(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		passed   bool
		decision work.RequestStatus
		item     work.Item
		finished bool
	}{
		"it passed":           {true, "", work.Item{}, true},
		"it failed":           {false, "", work.Item{}, false},
		"it was approved":     {true, work.RequestApproved, work.Item{}, true},
		"it was rejected":     {true, work.RequestRejected, work.Item{}, false},
		"a retry":             {true, "", work.Item{Retries: 2}, true},
		"a retry with a note": {true, "", work.Item{Retries: 2, Note: "More."}, false},
		"a note that it had":  {true, "", work.Item{Retries: 1, Note: "More."}, true},
	} {
		kept := keptWork[anyReply]{progress: progress[anyReply]{Passed: c.passed, Retries: 1}, Decision: c.decision}
		if got := kept.finished(c.item); got != c.finished {
			t.Errorf("%s: finished is %v", name, got)
		}
	}
}

func TestASingleRoundIsNotCalledRounds(t *testing.T) {
	t.Parallel()
	_, err := countRound(0, 1, 0, progress[anyReply]{}, progress[anyReply]{Tree: "a"})
	if stop, ok := errors.AsType[*work.Stop](err); !ok || !strings.HasPrefix(stop.Reason.Message, "The change was not right after 1 round.") {
		t.Errorf("got %v", err)
	}
}

func TestADoubtGoesBackOnce(t *testing.T) {
	t.Parallel()
	reworded := work.CheckVerdict{Command: "sh run", Result: work.CheckPassed, Failure: &work.Failure{}, Difference: "+ # got worse"}
	for name, c := range map[string]struct {
		verdict      work.Verdict
		says, quotes string
	}{
		"an old failure that changes": {work.Verdict{Checks: []work.CheckVerdict{reworded}}, "fails with and without your change", "+ # got worse"},
		"a test that shows nothing": {
			work.Verdict{Proof: work.Proof{Result: work.NotProven, Files: work.NamesOf([]string{"tests/a.sh"})}}, "no test shows what you changed", "tests/a.sh",
		},
	} {
		c.verdict.Result = work.CheckPassed
		first := progress[anyReply]{Verdict: &c.verdict}.concluded()
		if second := first.concluded(); first.Passed || !second.Passed {
			t.Errorf("%s: passed is %v, then %v", name, first.Passed, second.Passed)
		}
		var round prompt.Round
		round.SetVerdict(c.verdict, first.Doubts, first.Ignored)
		if text, err := (prompt.FollowUp{Round: round}).Render(); err != nil || !strings.Contains(text, c.says) || !strings.Contains(text, c.quotes) {
			t.Errorf("%s: %v, and the agent is told:\n%s", name, err, text)
		}
	}
}
