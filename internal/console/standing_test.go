package console

import (
	"strings"
	"testing"

	"github.com/atelier-works/factory/internal/view"
	"github.com/atelier-works/factory/internal/work"
)

func TestAnUnverifiedCommitGetsNoGreenBadge(t *testing.T) {
	templates := New(Options{}).templates()
	for unverified, want := range map[bool]string{
		false: `<span class="state good">Ready to merge</span>`,
		true:  `<span class="state asks">Ready to merge, but unverified</span>`,
	} {
		pull := work.PullFacts{State: "open", Own: true, Readiness: work.Readiness{State: work.ReadyToMerge, Unverified: unverified}}
		var badge strings.Builder
		err := templates.ExecuteTemplate(&badge, "standing", work.StandingOf(work.ItemFacts{ID: 1, Status: work.PROpen}, pull))
		if err != nil || badge.String() != want {
			t.Errorf("got %s (%v), want %s", &badge, err, want)
		}
	}
}

func TestARepairIsNotListedAsAFix(t *testing.T) {
	templates := New(Options{}).templates()
	for repair, want := range map[bool]string{false: "Fix", true: "Repair"} {
		for _, it := range []any{view.Journey{Kind: work.PRFix, Repair: repair}, itemPage{ItemDetail: view.ItemDetail{Item: view.Item{Kind: work.PRFix, Repair: repair}}}} {
			var name strings.Builder
			if err := templates.ExecuteTemplate(&name, "kind", it); err != nil || name.String() != want {
				t.Errorf("%T: got %s (%v), want %s", it, &name, err, want)
			}
		}
	}
}
