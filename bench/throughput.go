package main

import (
	"fmt"
	"time"

	"github.com/atelier-works/factory/internal/config"
)

type workload struct {
	daemons, slots, issues, counted int
	writesPerMinute                 int // 0 turns pacing off
}

// drafting labels issues all at once, and returns the time from the first agent's start to the last draft that counts.
func drafting(l *lab, load workload) time.Duration {
	defer l.clear()
	w := l.newWorld(1, 2*time.Second).quick()
	w.config.Claude.Concurrency, w.config.GitHub.WritesPerMinute = load.slots, load.writesPerMinute
	w.serve()
	for range load.daemons - 1 {
		w.newHost().start()
	}
	for range load.issues {
		w.label(w.repos[0])
	}
	last := awaitValue[time.Time](w, "the drafts", "SELECT created_at FROM requirement_drafts ORDER BY 1 OFFSET $1 LIMIT 1", load.counted-1)
	return last.Sub(awaitValue[time.Time](w, "the first start", "SELECT min(at) FROM agent_starts"))
}

func burst(l *lab) []line {
	load := workload{daemons: 1, slots: 8, issues: 50, counted: 50}
	unpaced := drafting(l, load)
	load.writesPerMinute = config.Default().GitHub.WritesPerMinute
	return []line{
		{"50 issues, 8 slots, a 2 s agent, writes not paced", show(unpaced), "≤ 16 s", unpaced <= 16*time.Second},
		{measure: "The same with the default pacing of writes", result: show(drafting(l, load))},
	}
}

// instances keeps a backlog to the end, so that no slot is idle for want of work.
func instances(l *lab) []line {
	one := drafting(l, workload{daemons: 1, slots: 2, issues: 30, counted: 20})
	two := drafting(l, workload{daemons: 2, slots: 2, issues: 30, counted: 20})
	gain := one.Seconds() / two.Seconds()
	return []line{{"Two instances against one", fmt.Sprintf("%.2f × (%s against %s)", gain, show(two), show(one)), "≥ 1.9 ×", gain >= 1.9}}
}

// history gives the first repository so many more finished items, each with a pull request that was merged.
const history = `
	WITH items AS (
		INSERT INTO work_items (kind, repo_id, number, cycle, status, title, body, author, url, actor, triggered_at, pr_number, updated_at)
		SELECT 'issue', $1, 2 * n, 1, 'pr_open', 'Done', '', '', '', '', now() - interval '2 days', 2 * n + 1, now() - interval '2 days'
		FROM generate_series($2::int, $3::int) n
		RETURNING id, repo_id, pr_number
	), pulls AS (
		INSERT INTO pull_requests (repo_id, number, issue_item_id, title, url, state, due_at)
		SELECT repo_id, pr_number, id, 'Done', '', 'merged', NULL FROM items
	)
	INSERT INTO work_item_events (item_id, from_status, to_status, message, actor) SELECT id, '', 'pr_open', '', '' FROM items`

func growth(l *lab) []line {
	serve := func(repos int) *host {
		l.clear()
		w := l.newWorld(repos, 0)
		w.config.Schedules.PollIssues, w.config.Schedules.PollPRs = w.config.Schedules.Audit, w.config.Schedules.Audit
		return w.serve()
	}
	pollTime := func(h *host) time.Duration {
		var took samples
		for range 7 {
			took = append(took, h.poll())
		}
		return took.percentile(50)
	}
	hundred := pollTime(serve(100))
	thousand := pollTime(serve(1000))

	h := serve(1)
	store := func(from, to int) time.Duration {
		must(h.db.Exec(l.ctx, history, h.repos[0].ID, from, to))
		must(h.db.Exec(l.ctx, "VACUUM ANALYZE"))
		return pollTime(h)
	}
	some, many := store(1, 10_000), store(10_001, 100_000)
	const noise = 10 * time.Millisecond
	return []line{
		{"Poll time, 100 and 1,000 repositories", show(hundred) + " and " + show(thousand), "≤ 10 ×", thousand <= 10*hundred},
		{"Poll time, 10,000 and 100,000 stored items", show(some) + " and " + show(many), "the same, within " + show(noise), many <= some+noise},
		{measure: "A scrape of /metrics, 100,000 stored items", result: show(h.scrape())},
	}
}
