package workflows_test

import (
	"strings"
	"testing"
	"time"

	"github.com/atelier-works/factory/e2e/rig"
	"github.com/atelier-works/factory/internal/config"
	"github.com/atelier-works/factory/internal/sim/github"
	"github.com/atelier-works/factory/internal/work"
)

func TestAnOldLabelOfARepositorysOwnWorkflowIsFound(t *testing.T) {
	t.Parallel()
	for schedule, searches := range map[string]int{"poll_issues": 1, "collect_github": 0} {
		t.Run(schedule, func(t *testing.T) {
			t.Parallel()
			w := rig.New(t, rig.Options{Repo: github.RepoOptions{Files: github.Files{".factory.yaml": "workflows: {nap: {steps: [{sleep: 1s}]}}"}}})
			w.Config.Schedules = config.Schedules{}
			old := w.Repo.OpenIssue(w.Maintainer, "Rest", "", "factory:nap")
			w.GitHub.Advance(time.Minute)
			for range 31 { // these push it off the first page
				w.Repo.OpenIssue(w.Outsider, "Noise", "")
			}
			d := w.Serve()
			d.Run("schedules", "run", schedule)
			rig.Equal(t, "the workflow", d.Await(old.Number, work.Approved).Workflow, "nap")
			sent := 0
			for _, request := range w.GitHub.Requests(github.RouteListIssues) {
				if strings.Contains(request.Path, "labels=") {
					sent++
				}
			}
			rig.Equal(t, "searches by label", sent, searches)
		})
	}
}
