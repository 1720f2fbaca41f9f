package view_test

import "testing"

func (r rows) commit(item int, sha, patch string) {
	r.exec(`INSERT INTO item_commits (item_id, attempt, base_sha, sha, bundle, patch, progress) VALUES (%d, 1, '', '%s', '', '%s', '{}')`, item, sha, patch)
}

func TestARequestShowsItsWholeCommitAndNoOther(t *testing.T) {
	t.Parallel()
	r := newRows(t)
	r.item("issue", 1, 1, "awaiting_approval", "")
	r.commit(1, "second", "whole")
	r.request(1, "change", "", `{"sha": "first", "patch": "its own"}`)
	r.request(1, "change", "", `{"sha": "second", "patch": "cut"}`)
	r.request(1, "change", "", `{"sha": "second"}`) // as release 1 asked
	expect(t, "the patches", each([]int64{1, 2, 3}, func(id int64) string {
		changes := must(r.RequestChanges(t.Context(), id))
		return changes.Patch + ":" + string(changes.Gap)
	}), "[its own:superseded whole: whole:]")
}

func TestAFixThatWasNotPushedShowsItsOwnWork(t *testing.T) {
	t.Parallel()
	r := newRows(t)
	r.item("issue", 1, 1, "pr_open", "")
	r.item("pr_fix", 1, 2, "needs_human", "")
	r.item("pr_review", 1, 2, "reviewed", "")
	r.commit(1, "head", "pushed")
	r.commit(2, "other", "kept")
	r.exec("INSERT INTO pull_requests (repo_id, number, issue_item_id, title, url, head_sha) VALUES (1, 2, 1, '', '', 'head')")
	expect(t, "the patches", each([]int64{2, 3}, func(id int64) string {
		return must(r.PresentChanges(t.Context(), must(r.DB.Item(t.Context(), id)))).Patch
	}), "[kept pushed]")
}
