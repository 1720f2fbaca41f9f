package console

import (
	"strings"
	"testing"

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
