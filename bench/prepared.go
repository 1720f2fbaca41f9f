package main

import (
	"fmt"
	"time"

	"github.com/atelier-works/factory/internal/sim/github"
)

// slowInstall takes twenty seconds, in which it writes 30,000 files of 3 KB.
const slowInstall = `sleep 20 &
for package in $(seq 300); do
	mkdir -p node_modules/$package
	head -c 300000 /dev/urandom | (cd node_modules/$package && split -b 3000)
done
wait
`

// prepared takes five issues on one base commit through a slow setup, each to its pull request and a fix.
func prepared(l *lab) []line {
	w := l.newWorld(0, 0).quick()
	repo := w.addRepo("acme/heavy", github.Files{
		".factory.yaml": "{setup: [sh install], checks: [date +%s.%N]}", ".gitignore": "node_modules\n", "install": slowInstall,
	})
	h := w.serve()
	var triggers []trigger
	for range 5 {
		triggers = append(triggers, h.deliver(w.label(repo)))
	}
	for _, t := range triggers {
		w.reached(t, "awaiting_approval")
	}
	l.sleep(time.Minute)

	var toAgent, toCheck samples
	for _, t := range triggers {
		toAgent = append(toAgent, w.untilAgent(h.approve(t), "implement"))
		w.reached(t, "pr_open")
		toCheck = append(toCheck, awaitValue[time.Duration](w, "the first check", `
			SELECT min(to_timestamp(c.output::float8)) - max(a.ended_at)
			FROM work_items i JOIN agent_runs a ON a.item_id = i.id JOIN check_results c ON c.item_id = i.id
			WHERE i.number = $1 AND c.purpose = 'check'`, t.issue.Number))
	}
	for _, pull := range repo.Pulls() {
		pull.Comment(w.maintainer, "Please say more.")
		pull.Label(w.maintainer, w.config.FixLabel)
		w.reached(trigger{repo: repo, issue: pull.Issue}, "rereview_requested")
	}
	setups, slowest := awaitValue[int](w, "the count", "SELECT count(*) FROM check_results WHERE purpose = 'setup'"), toCheck.percentile(100)
	return []line{
		median("A 20 s setup: approval to the agent's start", toAgent, 500*time.Millisecond),
		{"A 20 s setup: its runs for five items and their fixes", fmt.Sprint(setups), "1", setups == 1},
		{
			"A 20 s setup: the agent's end to the first check", fmt.Sprintf("p50 %s, slowest %s", show(toCheck.percentile(50)), show(slowest)),
			"≤ 2 s", slowest <= 2*time.Second,
		},
	}
}
