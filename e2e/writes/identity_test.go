package writes_test

import (
	"fmt"
	"testing"

	"github.com/atelier-works/factory/e2e/rig"
	"github.com/atelier-works/factory/internal/config"
	"github.com/atelier-works/factory/internal/sim/github"
	"github.com/atelier-works/factory/internal/view"
	"github.com/atelier-works/factory/internal/work"
)

func TestAnEarlierAccountsAnswersStand(t *testing.T) {
	t.Parallel()
	w := rig.New(t, rig.Options{})
	w.CarryPulls()
	pull := personsPull(w)
	pull.Comment(w.Maintainer, "And mind the order.")
	pull.Label(w.Maintainer, w.Config.FixLabel)
	d := w.Serve()
	d.AwaitCycle(work.PRFix, pull.Number, 1, work.RereviewRequested)
	d.Stop()

	successor := w.GitHub.AddUser("successor")
	w.Repo.Grant(successor, github.Write)
	w.Env["GITHUB_TOKEN"] = successor.Token
	d.Start()
	pull.Label(w.Maintainer, w.Config.FixLabel)
	it := d.AwaitItem(work.PRFix, pull.Number, "over for the second time", func(it view.Item) bool { return it.Cycle == 2 && !it.Status.Active() })
	rig.Equal(t, "runs with nothing left to answer", len(it.Runs), 0)
}

func TestPerRepoFollowsARenamedRepository(t *testing.T) {
	t.Parallel()
	w := rig.New(t, rig.Options{})
	w.Config.Repos, w.Config.Owners = nil, []config.Owner{{Name: "acme"}}
	w.Config.PerRepo = map[string]config.RepoOverrides{rig.RepoName: {Draft: new(true)}}
	d := w.Serve()
	w.AwaitRequests(github.RouteListIssues, 1)
	d.Stop()

	w.Repo.Rename("acme/renamed")
	newcomer := w.GitHub.AddRepo(rig.RepoName, github.RepoOptions{})
	d.Start()
	rig.Contains(t, "the notice", d.AwaitNotice("per_repo_name_taken").Message, rig.RepoName)
	opensDraft := func(repo *github.Repo) bool {
		issue := repo.OpenIssue(w.Maintainer, "Greet", "", w.Config.TriggerLabel)
		ofIssue := fmt.Sprintf("work_items WHERE repo_id = %d AND number = %d AND status = ", repo.ID, issue.Number)
		w.AwaitCount(ofIssue+"'awaiting_approval'", 1)
		d.Run("approve", fmt.Sprintf("%s#%d", repo.FullName(), issue.Number))
		w.AwaitCount(ofIssue+"'pr_open'", 1)
		return repo.Pulls()[len(repo.Pulls())-1].State().Draft
	}
	rig.Equal(t, "the renamed repository has the setting", opensDraft(w.Repo), true)
	rig.Equal(t, "the one that took its name has it", opensDraft(newcomer), false)

	d.Stop()
	w.Config.PerRepo = map[string]config.RepoOverrides{"acme/renamed": {Draft: new(true)}}
	d.Start()
	d.AwaitNoNotice("per_repo_name_taken")
}
