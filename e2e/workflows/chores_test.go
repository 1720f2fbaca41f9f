package workflows_test

import (
	"strings"
	"syscall"
	"testing"

	"github.com/atelier-works/factory/e2e/rig"
	"github.com/atelier-works/factory/internal/config"
	"github.com/atelier-works/factory/internal/sim/github"
	"github.com/atelier-works/factory/internal/testkit"
	"github.com/atelier-works/factory/internal/work"
)

func TestAScheduleFilesOneIssueAtATime(t *testing.T) {
	t.Parallel()
	const file = `workflows: {generate: {steps: [{run: "echo made > generated.txt"}, {approve: "Publish?", when_changed: ["**"]}, publish]}}`
	w := rig.New(t, rig.Options{Repo: github.RepoOptions{Files: github.Files{".factory.yaml": file}}})
	w.Config.Schedules.PollPRs, w.Config.Review.Auto = w.Config.Schedules.PollIssues, false
	everySecond, off := w.Config.Schedules.PollIssues, config.Cron{}
	w.Config.PerRepo = map[string]config.RepoOverrides{rig.RepoName: {Workflows: map[string]config.Workflow{
		"generate": {Schedule: &everySecond, Title: "Generate the files", Body: "As every week."},
		"typo":     {Schedule: &off, Title: "Never"},
	}}}
	prefix := strings.Replace(rig.RepoName, "/", ".", 1) + "."
	d, second := w.Serve(), w.Serve()
	awaitSkip := func(why string) {
		t.Helper()
		w.AwaitCount("schedules WHERE last_skip LIKE '%"+why+"%'", 1)
	}

	testkit.Eventually(t, "an issue", func() bool { return len(w.Repo.Issues()) > 0 })
	issue := w.Repo.Issues()[0]
	awaitRequest(d, issue, "approve")
	second.Kill()
	awaitSkip("is under way")
	rig.Contains(t, "the issue", issue.State().Title+issue.State().Body, "Generate the files", "As every week.", "the schedule "+prefix+"generate")
	rig.Contains(t, "the workflows", d.Run("workflows", rig.RepoName), "Schedule: * * * * * *", "has a schedule and no steps")
	d.Run("reject", w.Ref(issue.Number), "--reason", "Not yet")
	awaitSkip("has stopped")
	d.Run("retry", w.Ref(issue.Number))
	approve(d, issue, "approve")
	awaitSkip("the pull request for")
	rig.Equal(t, "submissions while the work was open", w.Count("submissions"), 1)

	d.Run("schedules", "freeze", prefix+"generate", "--for", "1h", "--reason", "One by one")
	w.AwaitCount("flow_runs WHERE flow = 'chore'", 0)
	rig.Contains(t, "the schedules", d.Run("schedules"), prefix+"generate", "One by one")
	w.Repo.Pulls()[0].Merge(w.Maintainer)
	w.AwaitCount("pull_requests WHERE state = 'merged'", 1)
	d.Run("schedules", "run", prefix+"generate")
	w.AwaitCount("submissions WHERE item_id IS NOT NULL", 2)
	idle := w.Repo.Issues()[len(w.Repo.Issues())-1]
	testkit.Eventually(t, "the issue with nothing to publish to be closed", func() bool { return !idle.State().Open })
	rig.Contains(t, "its comment", idle.Comments()[0].Body, "Nothing was changed", "is closed")
	rig.Equal(t, "its standing", d.Await(idle.Number, work.Approved).Standing.State, "done")

	d.Run("schedules", "run", prefix+"typo")
	rig.Contains(t, "the notice", d.AwaitNotice("schedule_failed").Message, "has a schedule and no steps")
	w.Config.PerRepo = nil
	d.WriteConfig()
	d.Signal(syscall.SIGHUP)
	d.AwaitNoNotice("schedule_failed")
	rig.Lacks(t, "the schedules after a reload", d.Run("schedules"), prefix)
	rig.Equal(t, "freezes and submissions", w.Count("pauses WHERE kind = 'freeze'")+w.Count("submissions"), 2)
}

func TestAScheduleWaitsForThePartsOfItsLastIssue(t *testing.T) {
	t.Parallel()
	w := rig.New(t, rig.Options{Script: splitting})
	w.Config.PerRepo = map[string]config.RepoOverrides{rig.RepoName: {Workflows: map[string]config.Workflow{
		"issue": {Schedule: &w.Config.Schedules.PollIssues, Title: "Greet and wave"},
	}}}
	d := w.Serve()
	d.Approve(1)
	w.AwaitCount("schedules WHERE last_skip = 'the work on acme/app#2 is under way'", 1)
	rig.Equal(t, "submissions", w.Count("submissions"), 1)
}
