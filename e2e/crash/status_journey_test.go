package crash_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/atelier-works/factory/e2e/rig"
	"github.com/atelier-works/factory/internal/sim/github"
)

// statusJourney has a status comment made, and edited until it shows the approval.
func statusJourney() scenario {
	return scenario{
		name: "status", sample: 2, shared: 2,
		// Whether it shows the drafting depends on timing, so only the first edit is sure to happen.
		uncertain: func(p killPoint) bool { return p.route == github.RouteEditComment && p.nth > 1 },
		begin: func(t *testing.T) (*rig.World, func(*rig.Daemon) bool) {
			t.Helper()
			w := rig.New(t, rig.Options{})
			w.Config.GitHub.StatusComment, w.Config.Implement.Enabled = true, false
			issue := w.Label("Greet the reader", "We should say hello.")
			shows := func(headline string) bool {
				return slices.ContainsFunc(issue.Comments(), func(c github.Comment) bool { return strings.HasPrefix(c.Body, "**factory:** "+headline) })
			}
			return w, func(d *rig.Daemon) bool {
				if shows("awaiting approval") {
					approveDrafts(d)
				}
				return shows("approved") && atRest(w)
			}
		},
		want: footprint{Items: "issue:approved", FinishedRuns: "requirements", IssueComments: 2},
	}
}
