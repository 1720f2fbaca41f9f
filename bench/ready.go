package main

import (
	"fmt"
	"time"

	"github.com/atelier-works/factory/internal/config"
	"github.com/atelier-works/factory/internal/sim/github"
)

// opened stands for the work that led to a pull request, whose CI passed a day ago.
const opened = `
	WITH item AS (
		INSERT INTO work_items (kind, repo_id, number, cycle, status, title, body, author, url, actor, triggered_at, pr_number)
		VALUES ('issue', $1, 100000 + $2, 1, 'pr_open', 'Done', '', '', '', '', now(), $2) RETURNING id
	)
	INSERT INTO pull_requests (repo_id, number, issue_item_id, title, url, head_sha, own_push_sha, ci_sha, ci, ci_since, required_checks, listed_at)
	SELECT $1, $2, id, 'Done', '', $3, $3, $3, 'passed', now() - interval '1 day', '{test}', now() + interval '1 hour' FROM item`

// copied gives further pull requests the past of the first.
const copied = `
	WITH items AS (
		INSERT INTO work_items (kind, repo_id, number, cycle, status, title, body, author, url, actor, triggered_at, pr_number)
		SELECT 'issue', repo_id, 100000 + n, 1, 'pr_open', 'Done', '', '', '', '', now(), n
		FROM pull_requests, generate_series(2, $1::int) n RETURNING id, pr_number
	)
	INSERT INTO pull_requests SELECT copy.* FROM pull_requests p, items,
		jsonb_populate_record(p, jsonb_build_object('number', pr_number, 'issue_item_id', id)) copy`

// aDayOn ages the heads, and spreads the batches of rechecks over their cycle, so that any five minutes are typical.
const aDayOn = `
	UPDATE pull_requests SET head_seen_at = now() - interval '1 day', recheck_at = now() + (number - 1) / 50 * interval '150 s' + interval '1 minute'`

// withReadyPulls returns a stopped host with so many pull requests, which have waited a day for a person to merge them.
func (w *world) withReadyPulls(pulls int) *host {
	repo := w.repos[0]
	repo.SetRules(github.Rule{Branches: "main", RequiredChecks: []string{"test"}})
	head := repo.Commit(w.account, "note", "Add a note", github.Files{"note.txt": "A note.\n"})
	repo.SetCheck(head, github.Check{Name: "test", Conclusion: github.Success})
	for n := range pulls {
		repo.ForcePush(w.account, fmt.Sprint("factory/", n), head)
	}
	w.github.DaysAgo(1, func() {
		for n := range pulls {
			repo.OpenPull(w.account, github.PullOptions{Head: fmt.Sprint("factory/", n)})
		}
	})
	h := w.serve()
	must(w.db.Exec(w.ctx, opened, repo.ID, 1, head))
	w.awaitPulls("the watcher to be at rest", "ready AND fingerprint <> '' AND due_at IS NULL AND ci_due_at IS NULL", 1)
	h.stop()
	must(w.db.Exec(w.ctx, copied, pulls))
	// GitHub works out a merge state only when it is first asked, so each is rechecked once.
	must(w.db.Exec(w.ctx, "UPDATE pull_requests SET head_seen_at = now() - interval '1 day', recheck_at = now()"))
	h.start()
	w.awaitPulls("the first rechecks", "recheck_at > now() + interval '1 minute'", pulls)
	h.poll() // a recheck that is under way may yet ask for another
	w.awaitPulls("the second rechecks", "recheck_at > now() + interval '1 minute'", pulls)
	h.stop()
	must(w.db.Exec(w.ctx, aDayOn))
	return h
}

func (w *world) awaitPulls(what, condition string, count int) {
	awaitValue[bool](w, what, "SELECT true FROM pull_requests WHERE "+condition+" HAVING count(*) = $1", count)
}

// idleWithReadyPulls watches a daemon that has nothing else to do.
func idleWithReadyPulls(l *lab) []line {
	const pulls = 300
	w := l.newWorld(1, 0).quick()
	usual := w.config.Schedules
	w.config.Schedules.WatchCI = must(config.ParseCron("* * * * * *"))
	w.withReadyPulls(pulls)
	w.config.Schedules = usual
	w.newHost().start()
	l.sleep(20 * time.Second)
	w.github.ClearRequests()
	began, before := time.Now(), w.spent()
	l.sleep(min(l.idleFor, 5*time.Minute))
	quota, busiest := quotaShare(w.spent()-before, time.Since(began)), busiestMinute(w.github.Requests())
	w.awaitPulls("the pull requests to be ready still", "ready", pulls)
	return []line{quotaLine(fmt.Sprint(pulls, " ready pull requests"), quota, 1, busiest)}
}
