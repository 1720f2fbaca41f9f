package health_test

import (
	"fmt"
	"strings"
	"syscall"
	"testing"

	"github.com/atelier-works/factory/e2e/rig"
	"github.com/atelier-works/factory/internal/config"
	"github.com/atelier-works/factory/internal/sim/github"
	"github.com/atelier-works/factory/internal/work"
)

func TestARepositoryWhoseGitServerHangsKeepsNoOtherWaiting(t *testing.T) {
	t.Parallel()
	w := rig.New(t, rig.Options{})
	w.Config.Claude.Concurrency = 1
	slow := w.GitHub.AddRepo("acme/slow", github.RepoOptions{})
	w.Config.Repos = append(w.Config.Repos, slow.FullName())
	answer := make(chan struct{})
	w.GitHub.Intercept(func(r github.Request) *github.Fault {
		if !strings.HasPrefix(r.Path, "/acme/slow.git/") {
			return nil
		}
		return &github.Fault{Before: func() {
			select {
			case <-answer:
			case <-t.Context().Done():
			}
		}}
	})
	for n := range 10 {
		slow.OpenIssue(w.Maintainer, fmt.Sprint("Task ", n), "Please do it.", w.Config.TriggerLabel)
	}
	d := w.Serve()
	w.AwaitCount("work_items", 10)
	w.AwaitCount("flow_runs WHERE lane = 'agent' AND started", 2)

	w.Label("Greet the reader", "We should say hello.")
	w.AwaitCount("work_items WHERE status = 'awaiting_approval'", 1)
	rig.Equal(t, "fetches that had to be given up first", w.Count("flow_runs WHERE waits > 0"), 0)

	w.AwaitCount("flow_runs WHERE stalled_for = 'a git server'", 1)
	rig.SQL[int](w, "UPDATE flow_runs SET stalled_since = stalled_since - interval '1 minute' WHERE stalled_for = 'a git server'")
	w.AwaitMessage("Work in acme/slow has stalled", "a git server")
	hanging := rig.SQL[string](w, "SELECT item_id::text FROM flow_runs WHERE stalled_for = 'a git server'")[0]
	rig.Contains(t, "factory show", d.Run("show", hanging), "It waits for a git server.")

	close(answer)
	w.AwaitMessage("The stall in acme/slow is over")
	w.AwaitCount("work_items WHERE status = 'awaiting_approval'", 11)
	rig.Equal(t, "notices", w.Count("notices"), 1)
	rig.Equal(t, "steps that spent a try", w.Count("flow_steps WHERE tries > 0"), 0)
}

func TestWorkWaitsWhileItsRepositoryIsOutOfTheConfig(t *testing.T) {
	t.Parallel()
	w := rig.New(t, rig.Options{})
	other := w.GitHub.AddRepo("acme/other", github.RepoOptions{})
	settings := map[string]config.RepoOverrides{rig.RepoName: {Checks: []string{"echo checked"}}}
	w.Config.PerRepo = settings
	d, issue := w.Serve(), w.Label("Greet the reader", "We should say hello.")
	it := d.Await(issue.Number, work.AwaitingApproval)
	reload := func() {
		d.WriteConfig()
		d.Signal(syscall.SIGHUP)
	}

	w.Config.Repos, w.Config.PerRepo = []string{other.FullName()}, nil
	reload()
	w.AwaitCount("repositories WHERE name = 'acme/app' AND NOT served", 1)
	d.Approve(issue.Number)
	w.AwaitMessage("Work in acme/app waits, since the config no longer covers it")
	w.AwaitCount("flow_runs WHERE wait_reason LIKE 'the config%' AND config_digest IS NULL", 1)
	rig.Contains(t, "factory show", d.Run("show", fmt.Sprint(it.ID)), "the config to cover acme/app again")
	rig.Equal(t, "agent runs", w.Count("agent_runs"), 1)
	rig.Equal(t, "comments", len(issue.Comments()), 0)

	w.Config.Repos, w.Config.PerRepo = []string{rig.RepoName}, settings
	reload()
	d.Await(issue.Number, work.PROpen)
	rig.Contains(t, "the pull request", w.Repo.Pulls()[0].State().Body, "echo checked")
	w.AwaitCount("notices WHERE cleared_at IS NULL", 0)
}
