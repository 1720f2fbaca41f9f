package main

import (
	"fmt"
	"time"

	"github.com/atelier-works/factory/internal/sim/github"
)

// writeGap lets the two writes of a claim keep within the default pace.
const writeGap = 2 * time.Second

// delayed turns a line into its variant with a slow GitHub, which has no target.
func delayed(l line, latency time.Duration) []line {
	if latency > 0 {
		l.measure, l.target = fmt.Sprintf("%s, %s for each request", l.measure, show(latency)), ""
	}
	return []line{l}
}

// byPoll spreads twenty labels evenly over the five seconds between two polls.
func byPoll(repos int, latency time.Duration) func(*lab) []line {
	return func(l *lab) []line {
		const labels, apart = 20, writeGap + 250*time.Millisecond
		w := l.newWorld(repos, 0)
		w.github.SetLatency(latency)
		w.serve()
		var triggers []trigger
		first := time.Now().Truncate(time.Second).Add(time.Second + 125*time.Millisecond)
		for n := range labels {
			repo := w.repos[n*97%repos]
			repo.Head("main")
			l.sleep(time.Until(first.Add(time.Duration(n) * apart)))
			triggers = append(triggers, w.label(repo))
		}
		var took samples
		for _, t := range triggers {
			took = append(took, w.untilAgent(t, "requirements"))
		}
		mean, p95 := took.mean(), took.percentile(95)
		result := line{
			measure: fmt.Sprintf("Label to agent start, %d repositories", repos), result: fmt.Sprintf("mean %s, p95 %s", show(mean), show(p95)),
			target: "mean ≤ 3 s, p95 ≤ 6 s", met: mean <= 3*time.Second && p95 <= 6*time.Second,
		}
		if repos > 10 {
			result.target, result.met = "p95 ≤ 10 s", p95 <= 10*time.Second
		}
		return delayed(result, latency)
	}
}

func byWebhook(latency time.Duration) func(*lab) []line {
	return func(l *lab) []line {
		w := l.newWorld(1, 0)
		w.github.SetLatency(latency)
		h := w.serve()
		var took samples
		for range 9 {
			t := h.deliver(w.label(w.repos[0]))
			l.sleep(writeGap / 2) // the burst of ten covers the rest
			took = append(took, w.untilAgent(t, "requirements"))
		}
		return delayed(median("Label to agent start by webhook", took, 250*time.Millisecond), latency)
	}
}

// quick keeps a row's samples from waiting for each other: no pacing, and no review after each.
func (w *world) quick() *world {
	w.config.GitHub.WritesPerMinute, w.config.Review.Auto = 0, false
	return w
}

func approval(l *lab) []line {
	w := l.newWorld(1, 0).quick()
	h := w.serve()
	var took samples
	for range 9 {
		t := h.approve(h.deliver(w.label(w.repos[0])))
		took = append(took, w.untilAgent(t, "implement"))
		w.reached(t, "pr_open")
	}
	return []line{median("Approval to the implementing agent's start", took, 250*time.Millisecond)}
}

func largeRepository(l *lab) []line {
	w, files := l.newWorld(0, 0).quick(), github.Files{}
	for n := range 50_000 {
		files[fmt.Sprintf("src/%d/%d/file%d.txt", n/1000, n/50%20, n)] = fmt.Sprintf("This is file %d.\n", n)
	}
	repo := w.addRepo("acme/large", files)
	repo.Head("main")
	h := w.serve()
	draft := func() (trigger, time.Duration) {
		t := h.deliver(w.label(repo))
		defer w.reached(t, "awaiting_approval")
		return t, w.untilAgent(t, "requirements")
	}
	_, first := draft()
	t, later := draft()
	t = h.approve(t)
	next := w.untilAgent(t, "implement")
	after := w.reached(t, "pr_open").Sub(awaitValue[time.Time](w, "the agent's end", "SELECT max(ended_at) FROM agent_runs"))
	return []line{
		{measure: "50,000 files: to the agent's start", result: fmt.Sprintf(
			"%s for the first item, %s for a later one, %s for its next stage", show(first), show(later), show(next))},
		{measure: "50,000 files: from the agent's end to the pull request", result: show(after)},
	}
}
