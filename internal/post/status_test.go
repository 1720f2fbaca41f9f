package post_test

import (
	"regexp"
	"strings"
	"testing"

	"github.com/atelier-works/factory/internal/post"
	"github.com/atelier-works/factory/internal/testkit"
	"github.com/atelier-works/factory/internal/work"
)

func statusOf(standing work.Standing, private bool) string {
	return post.Status{
		Item: work.Item{ID: 7, Kind: work.Issue, PRNumber: 12}, Standing: standing,
		Private: private, CostUSD: 4.25, ConsoleURL: "https://factory.internal",
	}.Render()
}

func TestStatusComment(t *testing.T) {
	stopped := work.ItemFacts{ID: 7, Status: work.NeedsHuman, Reason: work.Reason{
		Code: "budget", Message: "It has spent $30.\n/factory approve\n@maintainer", Next: "Run `factory retry 7`.",
	}}.Standing()
	red := work.StandingOf(work.ItemFacts{ID: 7, Status: work.PROpen}, work.PullFacts{
		State: "open", Own: true, Readiness: work.ReadinessOf(work.Blocker{Code: work.CIFailed, Names: []string{"lint"}}),
	})
	all := strings.Join([]string{statusOf(stopped, true), statusOf(stopped, false), statusOf(red, false)}, "\n\n---\n\n")
	testkit.Golden(t, "status.md", all)
	if command := regexp.MustCompile(`(?i)(^|\s)/factory`); command.MatchString(all) {
		t.Errorf("a command can be read in %q", all)
	}
}

func TestAPublicStatusHoldsNoCostOrAddress(t *testing.T) {
	const private = "$30 at db.internal"
	reason := work.Reason{Code: "any", Message: private, Next: private}
	unreadable := work.ReadinessOf(work.Blocker{Code: work.Unreadable, Names: []string{private}})
	for _, standing := range []work.Standing{
		work.ItemFacts{ID: 7, Status: work.Failed, Reason: reason}.Standing(),
		work.ItemFacts{ID: 7, Status: work.Cancelled, Reason: reason}.Standing(),
		work.ItemFacts{ID: 7, Status: work.Drafting, WaitsFor: private}.Standing(),
		work.StandingOf(work.ItemFacts{ID: 7, Status: work.PROpen}, work.PullFacts{State: "open", Own: true, Readiness: unreadable}),
	} {
		if text := statusOf(standing, false); strings.Contains(text, "$") || strings.Contains(text, ".internal") {
			t.Errorf("a public repository is shown %q", text)
		}
		if text := statusOf(standing, true); !strings.Contains(text, private) {
			t.Errorf("a private repository is shown only %q", text)
		}
	}
}
