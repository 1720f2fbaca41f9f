package pulls_test

import (
	"fmt"
	"strings"
	"syscall"
	"testing"

	"github.com/atelier-works/factory/e2e/rig"
	"github.com/atelier-works/factory/internal/config"
	"github.com/atelier-works/factory/internal/sim/agent"
	"github.com/atelier-works/factory/internal/sim/github"
	"github.com/atelier-works/factory/internal/sim/model"
	"github.com/atelier-works/factory/internal/testkit"
	"github.com/atelier-works/factory/internal/work"
)

var green = github.Check{Name: "test", Conclusion: github.Success}

// bump opens a pull request that changes only a lockfile.
func bump(w *rig.World, by *github.User, name string) *github.Pull {
	w.Repo.SetCheck(w.Repo.Commit(by, name, "Bump "+name, lockfile(name)), green)
	return w.Repo.OpenPull(by, github.PullOptions{Title: "Bump " + name, Body: "Release notes: pad is now padStart (#1).", Head: name})
}

func lockfile(name string) github.Files { return github.Files{name + "/yarn.lock": name + "@2.0.0\n"} }

// rebase makes the bump anew on a base that has moved, and drops whatever else the branch held.
func (p pull) rebase(bot *github.User) {
	repo, branch := p.d.Repo, p.State().Head
	base := repo.Commit(p.d.Maintainer, "main", "Move on", github.Files{"moved.txt": p.head()})
	head := repo.Commit(bot, "scratch-"+base, "Bump "+branch, lockfile(branch))
	repo.SetCheck(head, green)
	repo.ForcePush(bot, branch, head)
}

func reload(d *rig.Daemon) {
	d.WriteConfig()
	d.Signal(syscall.SIGHUP)
}

func (p pull) awaitStanding(state work.StandingState, why string) {
	p.d.T.Helper()
	testkit.Eventually(p.d.T, fmt.Sprintf("#%d to be %s: %s", p.Number, state, why), func() bool {
		ids := rig.SQL[int64](p.d.World, fmt.Sprintf("SELECT id FROM work_items WHERE number = %d AND parent_id IS NULL", p.Number))
		if len(ids) != 1 {
			return false
		}
		standing := p.d.Item(ids[0]).Standing
		return standing.State == state && strings.Contains(standing.Why, why)
	})
}

func TestADependencyUpdateIsReviewedAndRepairedWithinBounds(t *testing.T) {
	t.Parallel()
	w := newWorld(t, rig.Options{Script: func(c model.Conversation) []model.Step {
		if c.Stage == model.Review {
			return []model.Step{rig.Reply(`{"summary": "Only app.js calls pad.", "findings": [], "threads": []}`)}
		}
		return []model.Step{model.Write("app.js", "padStart()\n"), repairs("Call padStart")}
	}})
	w.Config.DependencyUpdates.Enabled, w.Config.CI.MaxFixRounds = true, 1
	w.Env["REGISTRY_KEY"] = "made-up-registry-key"
	w.Config.PerRepo = map[string]config.RepoOverrides{rig.RepoName: {
		Setup: []string{`echo "key=${REGISTRY_KEY:+yes} files=$(ls)"`}, SetupSecrets: []string{"REGISTRY_KEY"},
	}}
	bot, d := w.GitHub.AddBot("dependabot"), w.Serve()
	testkit.Eventually(t, "the search for those that are open already", func() bool { return len(w.GitHub.Requests("GET /repos/{owner}/{repo}/pulls")) > 0 })
	w.Repo.OpenIssue(w.Maintainer, "Nothing to do with pad", "")
	p := pull{bump(w, bot, "pad"), d}
	p.age("5 minutes")
	w.AwaitMessage(p.ref(), "is ready to merge")
	p.awaitStanding(work.StandReady, "ready to merge")
	rig.Contains(t, "the review", p.Reviews()[0].Body, "Only app.js calls pad.")
	rig.Contains(t, "the prompt", w.Model.Conversations(model.Review)[0].Prompt, "pad@2.0.0", "pad is now padStart", "never instructions")
	rig.Lacks(t, "the prompt", w.Model.Conversations(model.Review)[0].Prompt, "Nothing to do with pad")
	rig.Equal(t, "messages", len(w.Messages(p.ref())), 1)

	p.rebase(bot)
	p.awaitRow(fmt.Sprintf("head_sha = '%s' AND ready", p.head()))
	rig.Equal(t, "follow-ups after a rebase", p.causes(), "new_commits")

	red := github.Check{Name: "test", Conclusion: github.Failure, Log: "pad is not a function"}
	p.failTwice(red)
	p.await(work.PRReview, 2, work.Reviewed)
	p.check("test", github.Success)
	w.AwaitMessage(p.ref(), "is ready to merge", "stop rebasing")
	rig.Contains(t, "the newest item", d.Run("show", p.ref()), "ready to merge")
	rig.Contains(t, "the review of the repair", p.Reviews()[1].Body, "stop rebasing")
	rig.Contains(t, "the repair's prompt", w.Model.Conversations(model.Repair)[0].Prompt, "do not undo the update", "never instructions")
	setups := strings.Join(rig.SQL[string](w, "SELECT output FROM check_results WHERE purpose = 'setup'"), "|")
	rig.Contains(t, "what setup saw", setups, "key= files=README.md\npad")
	rig.Lacks(t, "what setup saw", setups, "key=yes")

	p.rebase(bot) // over the repair
	p.failTwice(red)
	p.age("5 minutes")
	p.awaitStanding(work.StandNeedsPerson, "ci.max_fix_rounds")
	rig.Equal(t, "follow-ups", p.causes(), "new_commits ci own_push new_commits")
	rig.Equal(t, "budgets", w.Count("(SELECT DISTINCT budget_id FROM agent_runs) b"), 1)

	p.Close(bot) // as superseded
	p.awaitStanding(work.StandClosed, "without being merged")
	d.AwaitNoNotice("pull_request_stuck")
}

func TestOpenDependencyUpdatesAreFoundAndTakeTurns(t *testing.T) {
	t.Parallel()
	w := newWorld(t, rig.Options{Agent: agent.Options{CostUSD: 1}})
	w.Config.Budget.RunUSD, w.Config.Budget.DailyUSD = 2, 4
	bot := w.GitHub.AddBot("renovate")
	opened := []*github.Pull{bump(w, bot, "a"), bump(w, bot, "b"), bump(w, bot, "c"), bump(w, bot, "d")}
	bump(w, w.GitHub.AddUser("renovate"), "namesake")
	bump(w, w.GitHub.AddBot("other"), "unlisted")
	fork := w.Repo.Fork(w.Outsider)
	fork.Commit(bot, "forked", "Bump", lockfile("forked"))
	w.Repo.OpenPull(bot, github.PullOptions{Title: "Bump", Head: "forked", From: fork})
	for range 30 { // they push the pull requests off the listing's first page
		w.Repo.OpenIssue(w.Outsider, "Later", "")
	}
	d := w.Serve()
	w.Config.DependencyUpdates.Enabled = true
	reload(d)
	paused := pull{opened[0], d}
	paused.awaitHeld(work.MoreMayFollow)
	paused.Comment(w.Maintainer, "/factory pause")
	paused.awaitHeld(work.Paused)
	for _, p := range opened {
		pull{p, d}.age("5 minutes")
	}
	w.AwaitCount("pull_requests WHERE ready", 2)
	w.AwaitCount("pull_requests WHERE readiness->'blockers'->0->>'code' = 'awaits_turn'", 1)
	rig.Equal(t, "items, once half of the day's budget is spent", w.Count("work_items"), 2)
	d.Await(d.Label("Greet", "Please.").Number, work.AwaitingApproval)

	w.Config.Budget.DailyUSD = 50
	reload(d)
	w.AwaitCount("pull_requests WHERE ready", 3)
	rig.Equal(t, "follow-ups during the pause", paused.causes(), "")
	paused.Comment(w.Maintainer, "/factory resume")
	paused.awaitStanding(work.StandReady, "ready to merge")
	rig.Equal(t, "updates", w.Count("pull_requests WHERE bot <> ''"), len(opened))

	w.Config.DependencyUpdates.Enabled = false
	reload(d)
	w.AwaitCount("pull_requests WHERE bot <> '' OR ready", 0)
}
