package work_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/atelier-works/factory/internal/work"
)

func splitOf(after ...[]int) work.Draft {
	draft := work.Draft{Outcome: work.DraftSplit}
	for _, places := range after {
		draft.Parts = append(draft.Parts, work.Part{Title: "A part", After: places})
	}
	return draft
}

func TestASplitThatCannotBeFiledIsRefused(t *testing.T) {
	for want, draft := range map[string]work.Draft{
		"this one has 1":                  splitOf(nil),
		"this one has 11":                 splitOf(make([][]int, 11)...),
		"part 2 comes after part 0":       splitOf(nil, []int{0}),
		"part 1 comes after part 3":       splitOf([]int{3}, nil),
		"so part 2 could never":           splitOf(nil, []int{2}),
		"so part 1 and part 3 could":      splitOf([]int{3}, nil, []int{1, 2}),
		"its outcome is not split":        {Parts: splitOf(nil, nil).Parts},
		"part 2 needs a title":            {Outcome: work.DraftSplit, Parts: []work.Part{{Title: "A"}, {Title: " \n"}}},
		"the body of part 1 is over the ": {Outcome: work.DraftSplit, Parts: []work.Part{{Title: "A", Body: strings.Repeat("a", 5001)}, {Title: "B"}}},
	} {
		if got := fmt.Sprint(draft.Check()); !strings.Contains(got, want) {
			t.Errorf("got %q, want %q in it", got, want)
		}
	}
	for _, draft := range []work.Draft{{}, {Outcome: work.DraftAnswer}, splitOf(make([][]int, work.MaxParts)...)} {
		if err := draft.Check(); err != nil {
			t.Errorf("%+v: %v", draft, err)
		}
	}
}

func TestPartsAreFiledBehindWhatTheyComeAfter(t *testing.T) {
	if got := splitOf([]int{3, 3}, nil, []int{2}, nil).FilingOrder(); !slices.Equal(got, []int{2, 3, 1, 4}) {
		t.Errorf("the order is %v", got)
	}
}

func TestAChangeReadsTheSameWithItsOutcomeAndWithout(t *testing.T) {
	for _, outcome := range []work.DraftOutcome{"", work.DraftChange} {
		if got := (work.Draft{Outcome: outcome, Summary: "Greet."}).Text(); got != "Greet.\n" {
			t.Errorf("%q reads %q", outcome, got)
		}
	}
}
