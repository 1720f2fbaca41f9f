package pipeline

import (
	"slices"
	"strings"
	"testing"
)

func TestTheNewestCommentsThatFitAreKept(t *testing.T) {
	t.Parallel()
	comments := []comment{{"first", "a"}, {"second", strings.Repeat("b", 50000)}, {"third", "c"}}
	for room, wantOmitted := range map[int]int{0: 3, 1: 2, 10000: 2, 10001: 1, 10002: 0} {
		kept, omitted := newest(comments, room)
		if omitted != wantOmitted || !slices.Equal(kept, comments[wantOmitted:]) {
			t.Errorf("in %d bytes: kept %d and omitted %d, want the last %d", room, len(kept), omitted, len(comments)-wantOmitted)
		}
	}
}
