package change

import (
	"errors"
	"strings"
	"testing"

	"github.com/atelier-works/factory/internal/work"
)

func TestACheckThatKeepsMeetingALimitSuggestsRaisingIt(t *testing.T) {
	t.Parallel()
	failure := &work.Failure{Exceeded: &work.Excess{Resource: work.Memory, Limit: 1 << 30, Configured: true}}
	for _, verdict := range []work.Verdict{{Setup: failure}, {Checks: []work.CheckVerdict{{Result: work.CheckFailed, Failure: failure}}}} {
		stop, _ := errors.AsType[*work.Stop](gaveUp(progress[Reply]{Verdict: &verdict}, "rounds_exhausted", "It was not right."))
		if next := stop.Reason.Next; !strings.Contains(next, "raise `sandbox.limits.memory`") || !strings.Contains(next, "more rounds") {
			t.Errorf("the remedy is %q", next)
		}
	}
}
