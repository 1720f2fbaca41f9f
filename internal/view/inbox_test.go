package view_test

import (
	"testing"

	"github.com/atelier-works/factory/internal/view"
)

func TestTheInboxHoldsWhatStillNeedsItsReader(t *testing.T) {
	t.Parallel()
	r := newRows(t)
	r.item("issue", 1, 1, "awaiting_approval", "asks")
	r.request(1, "requirements", "Short.\n\nAnd long.", "{}")
	r.item("issue", 1, 2, "failed", "replaced")
	r.item("issue", 1, 2, "needs_human", "stopped")
	r.item("issue", 1, 3, "failed", "forgotten")
	r.exec("UPDATE work_items SET updated_at = now() - interval '15 days' WHERE title = 'forgotten'")
	r.item("pr_fix", 1, 4, "blocked", "closed since")
	r.exec("INSERT INTO pull_requests (repo_id, number, title, url, state) VALUES (1, 4, 'closed', '', 'closed')")
	r.opened(1, "ready", "readiness", `'{"state": "ready_to_merge"}'`)
	r.opened(3, "at work", "readiness", `'{"state": "held", "mover": "ci", "blockers": [{"code": "ci_running"}]}'`)
	r.opened(5, "stuck", "readiness", `'{"state": "held", "mover": "maintainer", "blockers": [{"code": "ci_failed"}]}'`)
	r.fillStandings()
	r.exec(`INSERT INTO notices (code, subject, title, message, resolved_at, cleared_at) VALUES
		('a', '', 'standing', '', NULL, NULL), ('b', '', 'resolved', '', now(), NULL), ('c', '', 'cleared', '', NULL, now())`)

	for want, scope := range map[string]view.Scope{
		"[decision:asks retry:stopped pull:ready pull:stuck notice:standing]": {All: true},
		"[decision:asks retry:stopped]":                                       {RepoIDs: []int64{1}},
		"[]":                                                                  {},
	} {
		needs := must(r.Inbox(t.Context(), scope)).Needs
		expect(t, "needs", each(needs, func(n view.Need) string { return string(n.Sort) + ":" + n.Title }), want)
	}
	expect(t, "the request's text", must(r.Inbox(t.Context(), view.Scope{All: true})).Needs[0].Text, "Short.")
}

func TestANoticeKeepsItsTitleWhateverItsPunctuation(t *testing.T) {
	t.Parallel()
	r := rowsOfRelease1(t)
	r.exec("INSERT INTO notices (code, subject, message) VALUES ('old', '', 'The disk is full. Work waits. Free some.')")
	r.upgrade()
	r.exec("INSERT INTO notices (code, subject, title, message, remedy) VALUES ('new', '', 'Dr. No is stuck', 'CI fails.', 'Push a fix.')")

	needs := must(r.Inbox(t.Context(), view.Scope{All: true})).Needs
	expect(t, "the inbox", each(needs, func(n view.Need) string { return n.Title + "|" + n.Text }),
		"[The disk is full|Work waits. Free some. Dr. No is stuck|CI fails. Push a fix.]")
	notices := must(r.Notices(t.Context(), view.Page{})).Notices
	expect(t, "the API", each(notices, func(n view.Notice) string { return n.Message }),
		"[Dr. No is stuck. CI fails. Push a fix. The disk is full. Work waits. Free some.]")
}

func TestTheInboxPromisesMoreOnlyIfThereIsMore(t *testing.T) {
	t.Parallel()
	r := newRows(t)
	shown := func() []any {
		inbox := must(r.Inbox(t.Context(), view.Scope{All: true}))
		return []any{len(inbox.Needs), inbox.More}
	}
	r.exec("INSERT INTO notices (code, subject, message) SELECT 'full', n, '' FROM generate_series(1, 50) n")
	expect(t, "as many as fit", shown(), "[50 false]")
	r.exec("INSERT INTO notices (code, subject, message) VALUES ('over', '', '')")
	expect(t, "one too many", shown(), "[50 true]")
}
