package pipeline

import (
	"strings"
	"testing"
)

func TestAFullFixSaysThatMoreMayBeOpen(t *testing.T) {
	for taken, warns := range map[int]bool{maxFeedback - 1: false, maxFeedback: true} {
		if said := tally(taken, taken); strings.Contains(said, "wait for the next") != warns {
			t.Errorf("after %d comments: %s", taken, said)
		}
	}
}
