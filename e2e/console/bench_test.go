package console_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/atelier-works/factory/e2e/rig"
	"github.com/atelier-works/factory/internal/api"
	"github.com/atelier-works/factory/internal/sim/agent"
	"github.com/atelier-works/factory/internal/testkit"
)

// target is what every page and list has to meet at the 95th percentile.
const target = 50 * time.Millisecond

// history is 100,000 items in 50 repositories over the 90 days for which items are kept.
var history = []string{
	`INSERT INTO repositories (id, name) SELECT 1000 + n, 'acme/service-' || n FROM generate_series(1, 50) n`,
	`INSERT INTO work_items (kind, repo_id, number, cycle, status, title, body, author, url, actor, triggered_at, pr_number, created_at, updated_at)
	SELECT CASE WHEN n % 2 = 1 THEN 'issue' ELSE 'pr_review' END, (n - 1) / 2 % 50 + 1001, n, 1,
		CASE WHEN n % 40 = 1 THEN 'failed' WHEN n % 2 = 1 THEN 'pr_open' ELSE 'reviewed' END,
		CASE WHEN n % 3 = 0 THEN '請求書の合計が税込みで表示されない ' ELSE 'Retry the export when the upload times out ' END || n,
		repeat('A description of the problem. ', 30), 'maintainer', '', 'maintainer', at, (n + 1) / 2 * 2, at, at
	FROM generate_series(1, 100000) n, LATERAL (SELECT now() - interval '90 days' * (100000 - n) / 100000 AS at) t`,
	`UPDATE work_items SET parent_id = id - 1, budget_id = id - 1 WHERE kind = 'pr_review'`,
	`INSERT INTO work_item_events (item_id, from_status, to_status, message, actor, at)
	SELECT id, '', status, 'It moved.', '', created_at FROM work_items, generate_series(1, 3)`,
	`INSERT INTO approval_requests (item_id, kind, key, status, digest, summary, body, payload, expires_at, decided_at)
	SELECT id, 'requirements', 'requirements-1', 'approved', 'digest', title, body, json_build_object('summary', title, 'markdown', body),
		created_at, created_at FROM work_items WHERE kind = 'issue' ORDER BY id`,
	`INSERT INTO pull_requests (repo_id, number, issue_item_id, title, url, state, merged_at, closed_at, due_at)
	SELECT repo_id, pr_number, id, title, '', 'merged', created_at + interval '1 minute', created_at, NULL FROM work_items WHERE status = 'pr_open'`,
	`INSERT INTO pull_outcomes (repo_id, number, closed_at, merged, helped, verified, proven, model, cost_usd)
	SELECT repo_id, number, closed_at, true, number % 3 = 0, true, number % 4 = 0, 'sonnet', 0.002 FROM pull_requests ORDER BY closed_at`,
	`INSERT INTO agent_runs (item_id, budget_id, repo_id, flow_run_id, job_id, instance_id, stage, task, session_id, resumed, model,
		outcome, reserved_usd, cost_usd, estimated, started_at, ended_at)
	SELECT id, coalesce(budget_id, id), repo_id, 0, 0, '', CASE WHEN kind = 'issue' THEN 'implement' ELSE 'review' END, '', '', false, 'sonnet',
		'done', 1, 0.001, false, created_at, created_at FROM work_items ORDER BY id`,
	`INSERT INTO transcript_entries (run_id, kind, summary, text)
	SELECT id, (ARRAY['text', 'tool_call', 'tool_result'])[n % 3 + 1], 'Read main.go', repeat('Some **words** and more. ', 20)
	FROM agent_runs, generate_series(1, 500) n WHERE item_id > 99900`,
	`ANALYZE`,
}

// BenchmarkPages reads every page and list of a daemon with 100,000 items whose agent slots are all busy.
func BenchmarkPages(b *testing.B) {
	w := rig.New(b, rig.Options{Agent: agent.Options{Delay: 30 * time.Minute}})
	w.Config.Budget.DailyUSD = 1000
	d := w.Serve()
	for _, statement := range history {
		rig.SQL[int](w, statement)
	}
	d.Stop()
	d.Start() // which gives the items their standings
	rig.SQL[int](w, "VACUUM ANALYZE")
	slots := w.Config.Claude.Concurrency
	for i := range slots + 2 {
		w.Label(fmt.Sprint("Keep a slot busy ", i), "")
	}
	me := operator(d)
	testkit.Eventually(b, "every slot to be busy", func() bool {
		return strings.Contains(me.get("/system").html, fmt.Sprintf("%d of %[1]d busy", slots))
	})

	paths := []string{
		"/", "/items", "/items?cursor=5000", "/items?state=needs_person", "/items?state=merged", "/items?repo=1007", "/items?q=export",
		"/items?q=absent", "/items/99999", "/items/99999?tab=reviews", "/approvals/149999", "/reports", "/reports?days=90", "/new", "/system",
	}
	for _, list := range []string{
		"items", "items?status=failed", "items?standing=ready", "items?kind=audit", "items?repo=acme/service-7", "items?number=7", "items/99999",
		"items/99999/transcript", "approvals", "approvals?status=pending", "notices", "holds", "schedules", "audits", "costs", "quality",
	} {
		paths = append(paths, api.Prefix+"/"+list)
	}
	for _, path := range paths {
		b.Run(strings.ReplaceAll(path, "/", " "), func(b *testing.B) {
			var times []time.Duration
			for b.Loop() {
				request := me.request(http.MethodGet, path, nil)
				request.Header.Set("Authorization", "Bearer "+d.API.Token.Reveal())
				start := time.Now()
				rig.Equal(b, "the status", me.send(request).status, http.StatusOK)
				times = append(times, time.Since(start))
			}
			slices.Sort(times)
			p95 := times[(len(times)-1)*95/100]
			b.ReportMetric(times[len(times)/2].Seconds()*1000, "p50-ms")
			b.ReportMetric(p95.Seconds()*1000, "p95-ms")
			if p95 > target {
				b.Logf("over the target of %s", target)
			}
		})
	}
}
