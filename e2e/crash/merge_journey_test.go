package crash_test

import (
	"sync"
	"testing"

	"github.com/atelier-works/factory/e2e/rig"
	"github.com/atelier-works/factory/internal/config"
	"github.com/atelier-works/factory/internal/sim/github"
)

// mergeJourney has a push refused for its base's older workflow, and the pull
// request merged into a branch on which GitHub closes no issue.
func mergeJourney() scenario {
	const workflow = ".github/workflows/ci.yml"
	return scenario{
		name: "merge", sample: 2, shared: 3,
		begin: func(t *testing.T) (*rig.World, func(*rig.Daemon) bool) {
			t.Helper()
			w := rig.New(t, rig.Options{Repo: github.RepoOptions{Files: github.Files{config.RepoFile: "base_branch: develop"}}})
			w.Config.Schedules.PollPRs = w.Config.Schedules.PollIssues
			w.Env["GITHUB_TOKEN"] = w.Account.NewToken(github.TokenOptions{NoWorkflows: true})
			w.Repo.Commit(w.Maintainer, "develop", "Add CI", github.Files{workflow: "on: push\n"})
			changeCI := sync.OnceFunc(func() {
				w.Repo.Commit(w.Maintainer, "develop", "Change CI", github.Files{workflow: "on: pull_request\n"})
			})
			w.GitHub.Intercept(func(r github.Request) *github.Fault {
				if r.Route == github.RouteGitPush {
					changeCI()
				}
				return nil
			})
			issue := w.Label("Greet the reader", "We should say hello.")
			return w, func(d *rig.Daemon) bool {
				approveDrafts(d)
				if w.Count("work_items WHERE status = 'pr_open'") > 0 && w.Repo.Pulls()[0].State().Open {
					w.Repo.Pulls()[0].Merge(w.Maintainer)
				}
				return !issue.State().Open && atRest(w)
			}
		},
		want: footprint{Items: "issue:pr_open", FinishedRuns: "requirements implement", IssueComments: 2, Branches: 2, Pulls: 1},
	}
}
