package console_test

import (
	"bufio"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"testing"

	"github.com/atelier-works/factory/e2e/rig"
	"github.com/atelier-works/factory/internal/sim/github"
	"github.com/atelier-works/factory/internal/testkit"
	"github.com/atelier-works/factory/internal/view"
	"github.com/atelier-works/factory/internal/work"
)

func TestFromAnEditedIssueToAPullRequest(t *testing.T) {
	t.Parallel()
	w := rig.New(t, rig.Options{Repo: github.RepoOptions{Files: github.Files{
		".factory.yaml": "protected_paths: [notes/**]\nchecks: [\"echo '" + hostile + "'\"]\n",
	}}})
	d := w.Serve()
	me := operator(d)
	issue := w.Label("Greet "+hostile, "Say hello.")
	stale := d.AwaitDraft(issue.Number, 1).Approvals[0]

	issue.Edit(w.Maintainer, "Say goodbye.")
	var shown page
	testkit.Eventually(t, "GitHub to answer within the page's patience", func() bool {
		shown = me.get(approvalPath(stale))
		return !strings.Contains(shown.html, "GitHub did not answer")
	})
	shown.is(http.StatusOK, "was edited", "Say goodbye.", "Redraft")
	seen := url.Values{"edit": regexp.MustCompile(`name="edit" value="(\w+)"`).FindStringSubmatch(shown.html)[1:]}
	me.post(approvalPath(stale), approve(stale)).is(http.StatusConflict, "edited")
	issue.Edit(w.Maintainer, "Say something unseen.")
	me.post(approvalPath(stale)+"/redraft", seen).is(http.StatusConflict, "edited again")
	issue.Edit(w.Maintainer, "Say goodbye.")
	me.post(approvalPath(stale)+"/redraft", seen).is(http.StatusOK, "cycle 2")
	draft := d.AwaitDraft(issue.Number, 1).Approvals[0]

	rig.SQL[int](w, `UPDATE approval_requests SET payload = jsonb_set(payload::jsonb, '{diagrams,0,drawio_xml}', '"<mxGraph"')::json`)
	me.get(approvalPath(draft)).is(http.StatusOK, "cannot be drawn", "Say goodbye.").lacks("was edited after")
	me.post(approvalPath(draft), approve(draft)).is(http.StatusOK)

	change := d.AwaitItem(work.Issue, issue.Number, "waiting with a change", func(it view.Item) bool {
		return d.Item(it.ID).Approvals[0].Kind == work.ChangeRequest
	}).Approvals[0]
	me.get(approvalPath(change)).is(http.StatusOK, "Change to decide", `class="added"`, "Recorded by the scripted agent").lacks(hostile, "```")
	me.post(approvalPath(change), approve(change)).is(http.StatusOK)
	it := d.Await(issue.Number, work.PROpen)

	me.get(itemPath(it.ID)).is(http.StatusOK, it.PRURL, "Implementing", "push")
	me.get(itemPath(it.ID)+"?tab=changes").is(http.StatusOK, `class="added"`, "notes/").lacks(hostile)
	me.get(itemPath(it.ID)+"?tab=checks").is(http.StatusOK, "Passed", hostile).lacks(hostile)
	me.get(itemPath(it.ID)+"/patch").is(http.StatusOK, "diff --git")
	me.get(fmt.Sprintf("/items?q=%%23%d", *it.PRNumber)).is(http.StatusOK, it.PRURL).lacks(itemPath(stale.ItemID) + `"`)
	me.get("/items?q=GREET&state=cancelled").is(http.StatusOK, itemPath(stale.ItemID)).lacks(it.PRURL)
	me.get("/items?q=%00%ff%25").is(http.StatusOK, "Nothing matches")

	// A stream that was cut goes on after the last entry that arrived.
	entries := rig.Get[view.Transcript](d, itemPath(it.ID)+"/transcript").Entries
	resumed := me.request(http.MethodGet, fmt.Sprintf("/live?item=%d&after=0", it.ID), nil)
	resumed.Header.Set("Last-Event-ID", fmt.Sprint(entries[1].ID))
	stream, err := me.client.Do(resumed)
	if err != nil {
		t.Fatal(err)
	}
	defer stream.Body.Close()
	lines := bufio.NewScanner(stream.Body)
	for lines.Scan() {
		if strings.HasPrefix(lines.Text(), "data:") {
			break
		}
	}
	rig.Contains(t, "the first entry of the stream", lines.Text(), fmt.Sprintf(`data-id="%d"`, entries[2].ID))
}

func TestOperating(t *testing.T) {
	t.Parallel()
	w := rig.New(t, rig.Options{})
	d := w.Serve()
	me := operator(d)

	form := url.Values{"key": {"one"}, "repo": {"acme/unserved"}, "title": {"受付で使う"}, "body": {"A long description."}}
	me.post("/new", form).is(http.StatusConflict, "acme/unserved", "A long description.")
	form.Set("repo", rig.RepoName)
	me.post("/new", form)
	it := d.AwaitDraft(1, 1)
	rig.Equal(t, "where the same form leads again", me.post("/new", form).path, itemPath(it.ID))
	form.Set("title", "Another")
	me.post("/new", form).is(http.StatusConflict, "sent before with another text", `value="Another"`).lacks("Idempotency")
	rig.Equal(t, "issues", len(w.Repo.Issues()), 1)

	rig.SQL[int](w, "UPDATE approval_requests SET expires_at = now()")
	d.Await(1, work.Expired)
	w.Repo.OpenIssue(w.Outsider, "Not allowed", "", w.Config.TriggerLabel)
	notice := d.AwaitNotice("claim_refused")
	me.get("/").is(http.StatusOK, "受付で使う", "Nobody decided in time", "Retry", "outsider", "Resolve")
	me.post(fmt.Sprintf("/notices/%d/resolve", notice.ID), nil).is(http.StatusOK).lacks("outsider")
	me.post(itemPath(it.ID)+"/retry", nil).is(http.StatusOK, "Read and decide")
	me.post(itemPath(it.ID)+"/retry", nil).is(http.StatusConflict, "can be retried")

	me.post("/reports/audits", nil).is(http.StatusOK, "Audit")
	testkit.Eventually(t, "the audit", func() bool { return len(rig.Get[view.Audits](d, "/audits").Audits) == 1 })
	report := fmt.Sprintf("/reports/audits/%d", rig.Get[view.Audits](d, "/audits").Audits[0].ItemID)
	me.get("/reports?days=7").is(http.StatusOK, rig.RepoName, report, "in 7 days")
	me.get(report).is(http.StatusOK, "The scripted audit", "Explain in the README")

	pause := url.Values{"repo": {rig.RepoName}, "duration": {"1h"}, "reason": {"Release day"}}
	me.post("/system/holds", pause).is(http.StatusOK, "Release day", "of 4 busy", "REST")
	hold := rig.Get[view.Holds](d, "/holds").Holds[0]
	me.post(fmt.Sprintf("/system/holds/%d/release", hold.ID), nil).is(http.StatusOK).lacks("Release day")
	me.post("/system/schedules/poll_issues/freeze", pause).is(http.StatusOK, "Frozen", "Release day")
	me.post("/system/schedules/poll_issues/thaw", nil).is(http.StatusOK).lacks("Frozen")
	me.post("/system/schedules/nothing/run", nil).is(http.StatusNotFound)
	me.post("/system/schedules/cleanup/run", nil).is(http.StatusOK)
	testkit.Eventually(t, "cleanup to run", func() bool {
		return rig.SQL[bool](w, "SELECT last_run_at IS NOT NULL FROM schedules WHERE name = 'cleanup'")[0]
	})
}
