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
	INSERT INTO pull_requests (repo_id, number, issue_item_id, title, url, head_sha, own_push_sha, ci_sha, ci, ci_since, required_checks)
	SELECT $1, $2, id, 'Done', '', $3, $3, $3, 'passed', now() - interval '1 day', '{test}' FROM item`

// aDayOn ages the heads, and spreads the batches of rechecks over their cycle, so that any five minutes are typical.
const aDayOn = `
	UPDATE pull_requests SET head_seen_at = now() - interval '1 day', recheck_at = now() + (number - 1) / 50 * interval '150 s' + interval '1 minute'`

// idleWithReadyPulls watches a daemon whose pull requests all wait for a person to merge them.
func idleWithReadyPulls(l *lab) []line {
	const pulls = 300
	w := l.newWorld(1, 0).quick()
	everySecond := must(config.ParseCron("* * * * * *"))
	usual := w.config.Schedules
	w.config.Schedules.WatchCI = everySecond
	repo := w.repos[0]
	repo.SetRules(github.Rule{Branches: "main", RequiredChecks: []string{"test"}})
	// They share a commit, so that reading them all at once does not spend the hour's quota.
	head := repo.Commit(w.account, "note", "Add a note", github.Files{"note.txt": "A note.\n"})
	repo.SetCheck(head, github.Check{Name: "test", Conclusion: github.Success})
	for n := range pulls {
		repo.ForcePush(w.account, fmt.Sprint("factory/", n), head)
	}
	for n := range pulls {
		repo.OpenPull(w.account, github.PullOptions{Head: fmt.Sprint("factory/", n)})
	}
	h := w.serve()
	for n := range pulls {
		must(w.db.Exec(l.ctx, opened, repo.ID, n+1, head))
	}
	atRest := func(what, condition string) {
		awaitValue[bool](w, what, "SELECT true FROM pull_requests WHERE "+condition+" HAVING count(*) = $1", pulls)
	}
	atRest("the pull requests to be ready", "ready_at IS NOT NULL")
	atRest("the pull requests to be rechecked", "fingerprint <> ''")
	atRest("the watcher to be at rest", "fingerprint <> '' AND due_at IS NULL AND ci_due_at IS NULL")

	h.stop()
	w.config.Schedules = usual
	must(w.db.Exec(l.ctx, aDayOn))
	w.newHost().start()
	l.sleep(20 * time.Second)
	w.github.ClearRequests()
	began, before := time.Now(), w.spent()
	l.sleep(l.idleFor)
	quota, busiest := quotaShare(w.spent()-before, time.Since(began)), busiestMinute(w.github.Requests())
	atRest("the pull requests to be ready still", "ready")
	return []line{quotaLine(fmt.Sprint(pulls, " ready pull requests"), quota, 1, busiest)}
}
