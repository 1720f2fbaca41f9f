package work_test

import (
	"strings"
	"testing"

	"github.com/atelier-works/factory/internal/work"
)

func TestAnUnheardMessageNamesWhatWouldBeObeyed(t *testing.T) {
	t.Parallel()
	opened := work.Item{Kind: work.Issue, Status: work.PROpen, PRNumber: 2}
	for want, got := range map[string]string{
		"comment `/factory fix": work.HowToBeHeard(opened, work.PullFacts{State: "open"}),
		"is merged":             work.HowToBeHeard(opened, work.PullFacts{State: "merged"}),
		"/factory resume":       work.HowToBeHeard(opened, work.PullFacts{State: "open", PausedBy: "ann"}),
		"factory retry 3":       work.HowToBeHeard(work.Item{ID: 3, Kind: work.Issue, Status: work.Failed}, work.PullFacts{}),
		"labelled again":        work.HowToBeHeard(work.Item{Kind: work.Issue, Status: work.Cancelled}, work.PullFacts{}),
	} {
		if !strings.Contains(got, want) {
			t.Errorf("%q lacks %q", got, want)
		}
	}
}
