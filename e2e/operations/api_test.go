package operations_test

import (
	"net/http"
	"regexp"
	"strings"
	"testing"

	"github.com/atelier-works/factory/e2e/rig"
	"github.com/atelier-works/factory/internal/work"
)

func TestRepliesMatchTheDocument(t *testing.T) {
	t.Parallel()
	w := rig.New(t, rig.Options{})
	w.Config.Discord.Mute, w.Config.MaxAttempts = []string{"mistyped"}, 1
	d := w.Serve()
	c := newContract(d)
	d.AwaitNotice("discord_mute_unknown")

	c.expect("POST /intake", `{"repo": "acme/app", "title": "Greet", "body": "Say hello."}`, 200, `"item_id":1`)
	d.AwaitDraft(1, 1)
	c.expect("GET /approvals?status=pending&item_id=1&repo=acme/app&number=1&limit=1&cursor=9", "", 200, `"draft"`)
	c.expect("POST /approvals/1/reject", `{"reason": "Too vague"}`, 200)
	c.expect("POST /approvals/1/approve", "", 409, "already_decided")
	d.Await(1, work.NeedsHuman)
	c.expect("POST /items/1/dismiss", "", 200, `"headline":"dismissed"`)
	c.expect("POST /items/1/retry", `{"note": "In a file"}`, 200)
	d.AwaitDraft(1, 2)
	c.expect("POST /approvals/2/approve", `{"note": "Good", "draft": {"summary": "Greet kindly."}}`, 200, `"edited_draft"`)
	d.Await(1, work.PROpen)
	c.expect("GET /approvals/2", "", 200)
	c.expect("GET /items?status=pr_open&kind=issue&repo=acme/app&number=1&limit=1&cursor=9", "", 200, `"id":1`)
	c.expect("GET /items/1", "", 200, `"stage":"implement"`)
	c.expect("GET /items/1/transcript?after=1", "", 200)
	c.expect("GET /items/1/diff", "", 200)
	c.expect("GET /items/1/checkout", "", 200, `"pull":2`)
	c.expect("GET /costs?days=7", "", 200, "acme/app")
	c.expect("GET /quality?days=7", "", 200, `"cost_per_merge_usd":null`)
	c.expect("GET /notices?limit=5", "", 200, "mistyped")
	c.expect("POST /notices/1/resolve", "", 200)
	c.expect("POST /holds", `{"duration": "1h", "reason": "Lunch"}`, 200)
	c.expect("GET /holds?limit=5", "", 200, "Lunch")
	c.expect("DELETE /holds/1", "", 200)
	d.AwaitDraft(w.Label("Wave", "Say goodbye.").Number, 1)
	c.expect("POST /items/3/steer", `{"text": "Be brief."}`, 200, `"reaches":"next_run"`)
	c.expect("POST /items/3/cancel", "", 200)
	c.expect("POST /schedules/poll_issues/freeze", `{"duration": "1h", "reason": "Quota"}`, 200, "Quota")
	c.expect("POST /schedules/poll_issues/run", "", 200)
	c.expect("GET /schedules", "", 200)
	c.expect("POST /schedules/poll_issues/thaw", "", 200, `"frozen_until":null`)
	c.expect("GET /openapi.json", "", 200)

	// Whatever the other routes answer to a bare request has to be in the document too.
	for path, item := range c.doc.Paths.Map() {
		for method, operation := range item.Operations() {
			if !c.called[operation] {
				c.call(method, regexp.MustCompile(`\{\w+\}`).ReplaceAllString(path, "1"), "")
			}
		}
	}
}

func TestBadInputNamesTheField(t *testing.T) {
	t.Parallel()
	w := rig.New(t, rig.Options{})
	d := w.Serve()
	c := newContract(d)

	for _, bad := range []struct {
		call, body string
		status     int
		field      string
	}{
		{"GET /items/abc", "", 400, "id"},
		{"GET /items/99999999999999999999", "", 400, "id"},
		{"GET /items/7", "", 404, "id"},
		{"POST /items/7/steer", `{"text": "x"}`, 404, "id"},
		{"POST /items/7/steer", `{"text": " "}`, 400, "text"},
		{"POST /items/7/steer", `{"text": "` + strings.Repeat("x", 1<<16+1) + `"}`, 400, "text"},
		{"DELETE /holds/0", "", 400, "id"},
		{"DELETE /holds/7", "", 404, "id"},
		{"POST /notices/7/resolve", "", 404, "id"},
		{"GET /items?cursor=next", "", 400, "cursor"},
		{"GET /holds?limit=501", "", 400, "limit"},
		{"GET /items?status=done", "", 400, "status"},
		{"GET /items?repo=%zz", "", 400, "query"},
		{"GET /costs?days=-1", "", 400, "days"},
		{"POST /holds", `{"duration": "soon", "reason": "x"}`, 400, "duration"},
		{"POST /holds", `{"duration": "-2h", "reason": "x"}`, 400, "duration"},
		{"POST /holds", `{"duration": "999d", "reason": "x"}`, 400, "duration"},
		{"POST /holds", `{"duration": 2, "reason": "x"}`, 400, "duration"},
		{"POST /holds", `{"duration": "2h", "reason": " "}`, 400, "reason"},
		{"POST /holds", `{"duration": "2h", "reason": "x", "repo": "acme/unknown"}`, 400, "repo"},
		{"POST /holds", `{"duration": "2h", "reason": "x", "repository": "acme/app"}`, 400, "body"},
		{"POST /holds", `{"duration": "2h", "reason": "x"}}`, 400, "body"},
		{"POST /holds", `[]`, 400, "body"},
		{"POST /holds", `{"reason": "` + strings.Repeat("x", 1<<20) + `"}`, 413, "body"},
		{"POST /schedules/nightly/run", "", 404, "name"},
		{"POST /schedules/backup/freeze", "", 400, "duration"},
		{"POST /intake", `{"title": "x"}`, 400, "repo"},
		{"POST /intake", `{"repo": "acme/unknown", "title": "x"}`, 400, "repo"},
		{"POST /intake", `{"repo": "acme/app", "title": " "}`, 400, "title"},
		{"POST /intake", `{"repo": "acme/app", "title": "` + strings.Repeat("x", 257) + `"}`, 400, "title"},
		{"POST /intake", `{"repo": "acme/app", "title": "x", "direct": true}`, 400, "body"},
		{"POST /intake", `{"repo": "acme/app", "title": "x", "body": "` + strings.Repeat("x", 60001) + `"}`, 400, "body"},
	} {
		c.expect(bad.call, bad.body, bad.status, `"message":"`+bad.field+": ")
	}

	keyless := c.request(http.MethodPost, "/intake", `{"repo": "acme/app", "title": "x"}`)
	keyless.Header.Del("Idempotency-Key")
	rig.Contains(t, "a submission without a key", send(keyless).body, "Idempotency-Key: ")
	wrongMethod := send(c.request(http.MethodPut, "/holds", ""))
	rig.Equal(t, "the status of a wrong method", wrongMethod.status, http.StatusMethodNotAllowed)
	rig.Equal(t, "Allow", wrongMethod.header.Get("Allow"), "GET, POST")
	rig.Equal(t, "the status of a wrong path", send(c.request(http.MethodGet, "/hold", "")).status, http.StatusNotFound)

	refused(d, 2, []string{"release", "all"}, "id: ")
	refused(d, 1, []string{"release", "7"}, "id: ")
	refused(d, 2, []string{"notices", "resolve", ""}, "id: ")
	refused(d, 2, []string{"holds", "--cursor", "x"}, "cursor: ")
	refused(d, 2, []string{"hold", "--for", "2", "--reason", "x"}, "duration: ")
	refused(d, 2, []string{"hold", "", "--for", "2h", "--reason", "x"}, "repo: ")
	refused(d, 2, []string{"hold", "--for", "2h"}, "reason")
	refused(d, 1, []string{"schedules", "run", "nightly"}, "name: ", "poll_issues")
	refused(d, 2, []string{"costs", "--days", "0"}, "days: ")
	refused(d, 2, []string{"submit", rig.RepoName, "--title", "x", "--body-file", "absent.md"}, "--body-file: ")
	refused(d, 2, []string{"submit", rig.RepoName, "--title", "x", "--body-file", writeFile(d, "image", "\xff\xd8")}, "UTF-8")

	rig.Equal(t, "holds", d.Run("holds"), "Nothing is held.\n")
	rig.Equal(t, "issues", len(w.Repo.Issues()), 0)
}
