package main

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/atelier-works/factory/internal/config"
	"github.com/atelier-works/factory/internal/sim/github"
)

// cost is what a piece of work took. Neither figure depends on the speed of the host.
type cost struct {
	requests int
	peakMB   float64
}

// cost counts the requests since they were last cleared, less the polls, whose number goes by the time.
func (h *host) cost() cost {
	requests := len(h.github.Requests()) - len(h.github.Requests(github.RouteListIssues))
	return cost{requests, process(h.cmd.Process.Pid).megabytes("status", "VmHWM:")}
}

// tenfold measures something at its usual size and at ten times that. The measure has a verb for each size.
func tenfold(measure string, usual int, at func(w *world, size int) cost) func(*lab) []line {
	return func(l *lab) []line {
		var costs []cost
		for _, size := range []int{usual, 10 * usual} {
			w, everySecond := l.newWorld(1, 0).quick(), must(config.ParseCron("* * * * * *"))
			w.config.Schedules = config.Schedules{PollIssues: everySecond, PollPRs: everySecond, WatchCI: everySecond}
			costs = append(costs, at(w, size))
			l.clear()
		}
		one, ten := costs[0], costs[1]
		return []line{{
			fmt.Sprintf(measure, usual, 10*usual),
			fmt.Sprintf("%d and %d requests; peak %.0f and %.0f MB", one.requests, ten.requests, one.peakMB, ten.peakMB),
			"≤ 10 ×; under 150 MB", ten.requests <= 10*one.requests && ten.peakMB < 150,
		}}
	}
}

func commenters(w *world, count int) cost {
	repo := w.repos[0]
	issue := repo.OpenIssue(w.maintainer, "Greet the reader", "Say hello.")
	w.github.DaysAgo(2, func() {
		for n := range count {
			issue.Comment(w.github.AddUser(fmt.Sprint("reader-", n)), "The same happens to me, on the latest version.")
		}
	})
	h := w.serve()
	w.github.ClearRequests()
	issue.Label(w.maintainer, w.config.TriggerLabel)
	w.reached(h.approve(trigger{repo: repo, issue: issue}), "pr_open")
	return h.cost()
}

// threads has a tenth of them ask for an answer.
func threads(w *world, count int) cost {
	repo := w.repos[0]
	repo.Commit(w.maintainer, "topic", "Add a list", github.Files{"list.txt": "one\n"})
	pull := repo.OpenPull(w.maintainer, github.PullOptions{Title: "Add a list", Head: "topic"})
	remark := []github.LineComment{{Path: "list.txt", Line: 1, Body: "Why is this so?"}}
	pull.Review(w.maintainer, github.Commented, "", slices.Repeat(remark, count)...)
	for _, thread := range pull.Threads()[count/10:] {
		pull.Resolve(w.maintainer, thread.ID)
	}
	h := w.serve()
	w.github.ClearRequests()
	pull.Label(w.maintainer, w.config.FixLabel)
	awaitValue[bool](w, "the fix", "SELECT true FROM work_items WHERE kind = 'pr_fix' AND NOT active")
	if replies := len(w.github.Requests(github.RouteReply)); replies != count/10 {
		panic(fmt.Sprint(replies, " threads were answered"))
	}
	return h.cost()
}

func oneMerge(w *world, pulls int) cost {
	repo := w.repos[0]
	h := w.withReadyPulls(pulls)
	repo.Commit(w.maintainer, "other", "Add a file", github.Files{"other.txt": "Another.\n"})
	repo.SetCheck("other", github.Check{Name: "test", Conclusion: github.Success})
	other := repo.OpenPull(w.maintainer, github.PullOptions{Head: "other"})
	must(w.db.Exec(w.ctx, "UPDATE pull_requests SET recheck_at = now() + interval '1 hour'"))
	h.start()
	h.poll()
	w.github.ClearRequests()
	other.Merge(w.maintainer)
	w.awaitPulls("the rechecks", "ready AND base_hint_at > now() - interval '1 hour' AND recheck_at > now() + interval '10 s'", pulls)
	return h.cost()
}

// changeOf has the agent add a file of so many KiB, in lines of two bytes.
func changeOf(w *world, kibibytes int) cost {
	w.config.Sandbox.ReadingShell, w.config.Review.Auto = false, true
	writes := fmt.Sprintf("\ncase \"$*\" in *acceptEdits*) yes x | head -c %d >data.txt; esac\nexec ", kibibytes<<10)
	agent := strings.Replace(string(must(os.ReadFile(w.config.Claude.Command))), "\nexec ", writes, 1)
	check(os.WriteFile(w.config.Claude.Command, []byte(agent), 0o755))
	w.config.Schedules.WatchCI = config.Cron{} // it would read the checks for as long as the review takes
	h := w.serve()
	w.github.ClearRequests()
	h.approve(h.approve(w.label(w.repos[0]))) // the draft, and then the change
	awaitValue[bool](w, "the review", "SELECT true FROM reviews")
	return h.cost()
}
