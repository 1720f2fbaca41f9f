package main

import (
	"fmt"
	"path"
	"slices"
	"time"

	"github.com/atelier-works/factory/internal/sim/github"
)

// reaction spreads twenty commands evenly over the five seconds between two polls.
func reaction(l *lab) []line {
	const commands, apart, target = 20, writeGap + 250*time.Millisecond, 6 * time.Second
	w := l.newWorld(1, 0)
	h := w.serve()
	t := h.deliver(w.label(w.repos[0]))
	w.reached(t, "awaiting_approval")
	written := map[string]time.Time{}
	first := time.Now().Truncate(time.Second).Add(time.Second + 125*time.Millisecond)
	for n := range commands {
		l.sleep(time.Until(first.Add(time.Duration(n) * apart)))
		at := time.Now()
		written[fmt.Sprint(t.issue.Comment(w.maintainer, "/factory steer Keep it short."))] = at
	}
	l.await("the reactions", 200*time.Millisecond, func() bool { return len(w.github.Requests(github.RouteReact)) >= commands })
	var took samples
	for _, request := range w.github.Requests(github.RouteReact) {
		took = append(took, request.Time.Sub(written[path.Base(path.Dir(request.Path))]))
	}
	slowest := slices.Max(took)
	return []line{{
		measure: "Comment to its reaction, polling every 5 s", result: fmt.Sprintf("mean %s, slowest %s", show(took.mean()), show(slowest)),
		target: "slowest ≤ " + show(target), met: slowest <= target,
	}}
}
