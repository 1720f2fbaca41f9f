package pulls_test

import (
	"strings"
	"testing"

	"github.com/atelier-works/factory/e2e/rig"
	"github.com/atelier-works/factory/internal/sim/github"
	"github.com/atelier-works/factory/internal/sim/model"
	"github.com/atelier-works/factory/internal/testkit"
	"github.com/atelier-works/factory/internal/work"
)

// awaitReadings waits until the checks of the head have been read twice more, so that one reading began after the call.
func (p pull) awaitReadings() {
	p.d.T.Helper()
	head := p.head()
	count := func() (readings int) {
		for _, request := range p.d.GitHub.Requests() {
			if strings.Contains(request.Path, head+"/check-runs") {
				readings++
			}
		}
		return readings
	}
	before := count()
	testkit.Eventually(p.d.T, "the checks to be read", func() bool { return count() >= before+2 })
}

func TestOneRepairForEachSettledHead(t *testing.T) {
	t.Parallel()
	w := newWorld(t, rig.Options{})
	w.Config.Review.Auto, w.Config.CI.MaxFixRounds = false, 1
	d := w.Serve()
	p := ownPulls(d, "Red")[0]
	red, first := github.Check{Name: "test", Conclusion: github.Failure, Log: "boom"}, p.head()

	w.Repo.SetCheck(first, github.Check{Name: "lint"})
	w.Repo.SetCheck(first, red)
	p.awaitReadings()
	p.awaitRow("ci = 'pending' AND NOT ci_rerun")
	// A check that waits for a person is told of at once, and holds back neither the rerun nor the repair.
	w.Repo.SetCheck(first, github.Check{Name: "sign-off", Conclusion: github.ActionRequired, External: true})
	w.AwaitMessage(p.ref(), "needs a person", "A check waits for a person: sign-off.")
	w.Repo.SetCheck(first, github.Check{Name: "lint", Conclusion: github.Success})
	p.awaitRow("ci_rerun")
	w.Repo.SetCheck(first, red)
	p.await(work.PRFix, 1, work.RereviewRequested)

	p.awaitReadings()
	rig.Equal(t, "follow-ups while only an old commit is red", p.causes(), "ci")
	p.failTwice(red)
	w.AwaitMessage(p.ref(), "needs a person", "CI fails: test", "ci.max_fix_rounds")
	rig.Equal(t, "follow-ups", p.causes(), "ci")
	rig.Equal(t, "messages of readiness", len(w.Messages("ready to merge")), 0)

	w.Repo.SetCheck(p.head(), github.Check{Name: "test", Conclusion: github.Success})
	testkit.Eventually(t, "the ready message", func() bool {
		// Again and again, since a reading that is under way puts the next one off.
		rig.SQL[int](w, "UPDATE pull_requests SET ci_due_at = now()")
		return len(w.Messages(p.ref(), "is ready to merge")) > 0
	})
	rig.Equal(t, "notices once a person's rerun is green", len(d.Notices("pull_request_stuck")), 0)
}

func TestOutcomesThatCallForNoRepair(t *testing.T) {
	t.Parallel()
	w := newWorld(t, rig.Options{})
	w.Config.Review.Auto = false
	d := w.Serve()
	pulls := ownPulls(d, "Unchecked", "Slow", "Stopped", "Inherited", "Flaky", "Lenient")
	unchecked, slow, stopped, inherited, flaky, lenient := pulls[0], pulls[1], pulls[2], pulls[3], pulls[4], pulls[5]

	w.Repo.SetCheck(lenient.head(), github.Check{Name: "nightly", Conclusion: github.Failure, MayFail: true})
	lenient.check("test", github.Success)
	w.Repo.SetCheck(stopped.head(), github.Check{Name: "test", Conclusion: github.Cancelled, Annotation: "The run was canceled by @maintainer."})
	w.Repo.SetStatus("main", github.Status{Context: "audit", State: github.Failure})
	w.Repo.SetStatus(inherited.head(), github.Status{Context: "audit", State: github.Failure})
	w.Repo.SetCheck(flaky.head(), github.Check{Name: "test", Conclusion: github.Failure})
	unchecked.age("2 minutes")
	slow.failTwice(github.Check{Name: "test", Conclusion: github.Cancelled, Annotation: "The job has exceeded the maximum execution time of 5m0s"})
	flaky.awaitRow("ci_rerun")
	w.Repo.SetCheck(flaky.head(), github.Check{Name: "test", Conclusion: github.Success})

	w.AwaitMessage(unchecked.ref(), "is ready to merge", "no CI checks")
	w.AwaitMessage(slow.ref(), "needs a person", "CI timed out: test")
	w.AwaitMessage(stopped.ref(), "needs a person", "CI was cancelled: test")
	stopped.awaitRow("NOT ci_rerun")
	w.AwaitMessage(inherited.ref(), "needs a person", "base branch fails the same", "audit")
	w.AwaitMessage(lenient.ref(), "is ready to merge")
	w.AwaitMessage(flaky.ref(), "is ready to merge", "CI is green")
	for _, p := range []pull{flaky, lenient} {
		p.age("2 minutes")
		p.awaitRow("ci_due_at IS NULL")
	}
	for _, p := range pulls {
		p.awaitRest()
		rig.Equal(t, p.ref()+"follow-ups", p.causes(), "")
		rig.Equal(t, p.ref()+"messages", len(w.Messages(p.ref())), 1)
	}

	// A poll that was under way may start one more look.
	w.AwaitRequests(github.RouteListIssues, 3)
	w.AwaitCount("flow_runs WHERE flow LIKE 'watch-%'", 0)
	w.GitHub.ClearRequests()
	w.AwaitRequests(github.RouteListIssues, 3)
	for _, request := range w.GitHub.Requests() {
		if strings.Contains(request.Path, "/pulls/") || strings.Contains(request.Path, "/commits/") {
			t.Errorf("an idle pull request costs a request: %s", request.Path)
		}
	}

	merge := lenient.Merge(w.Maintainer)
	w.Repo.SetCheck(merge, github.Check{Name: "Dependabot", Conclusion: github.Failure, Event: "dynamic"})
	w.Repo.SetCheck(merge, github.Check{Name: "test", Conclusion: github.Success})
	lenient.awaitRow("state = 'merged' AND ci = 'passed'")
}

func TestARedBaseExcusesOnlyItsOwnFailingTests(t *testing.T) {
	t.Parallel()
	w := newWorld(t, rig.Options{Script: rig.Implementing(func(c model.Conversation) []model.Step {
		if c.Stage == model.Implement {
			return []model.Step{model.Write("greeting.txt", "helo\n"), rig.Implements("done", "Adds the greeting.")}
		}
		return []model.Step{model.Bash("echo Hello > greeting.txt"), repairs("Spell the greeting")}
	})})
	w.Config.Review.Auto = false
	p := ownPulls(w.Serve(), "Greet")[0]
	failing := func(tests ...string) github.Check {
		const stamp = "2026-01-02T03:04:05.0000000Z "
		var log strings.Builder
		for _, test := range tests {
			log.WriteString(stamp + "\x1b[31m--- FAIL: " + test + " (0.00s)\x1b[0m\n" + stamp + "    shop_test.go:8: " + test + " is wrong\n")
		}
		log.WriteString(strings.Repeat(stamp+"closing a connection\n", 2000) + stamp + "FAIL\n" + stamp + "FAIL\tshop\t0.1s\n")
		return github.Check{Name: "test", Conclusion: github.Failure, Log: log.String()}
	}
	downloads := func() (count int) {
		for _, request := range w.GitHub.Requests() {
			if strings.Contains(request.Path, "/actions/jobs/") && strings.HasSuffix(request.Path, "/logs") {
				count++
			}
		}
		return count
	}

	w.Repo.SetCheck("main", failing("TestOld"))
	w.Repo.SetCheck(p.head(), failing("TestOld"))
	w.AwaitMessage(p.ref(), "needs a person", "base branch fails the same", "test")
	rig.SQL[int](w, "UPDATE pull_requests SET ci_due_at = now() WHERE ci = 'failed_on_base'")
	p.awaitRow("ci = 'failed_on_base' AND ci_due_at > now()")
	rig.Equal(t, "downloads of logs after a second look", downloads(), 2)
	rig.Equal(t, "follow-ups for the old failure", p.causes(), "")

	p.push("more.txt")
	p.failTwice(failing("TestOld", "TestNew"))
	p.age("6 minutes")
	p.await(work.PRFix, 1, work.RereviewRequested)
	rig.Equal(t, "follow-ups for a new failure", p.causes(), "ci")
	rig.Contains(t, "the repair's prompt", w.Model.Conversations(model.Repair)[0].Prompt, "shop.TestNew", "TestNew is wrong")
}
