package console_test

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/atelier-works/factory/e2e/rig"
	"github.com/atelier-works/factory/internal/sim/github"
	"github.com/atelier-works/factory/internal/testkit"
	"github.com/atelier-works/factory/internal/view"
	"github.com/atelier-works/factory/internal/work"
)

func TestAStoppedItemLeavesTheInboxOnceItNeedsNobody(t *testing.T) {
	t.Parallel()
	w := rig.New(t, rig.Options{})
	w.Config.MaxAttempts = 1
	d := w.Serve()
	issues, ids := map[string]*github.Issue{}, map[string]int64{}
	for _, title := range []string{"closed", "relabelled", "clicked", "commanded"} {
		issues[title] = w.Label(title, "")
	}
	for title, issue := range issues {
		ids[title] = d.AwaitDraft(issue.Number, 1).ID
		rig.Contains(t, "dismissing an active item", d.Try("dismiss", fmt.Sprint(ids[title])).Stderr, "can be dismissed")
		d.Run("reject", w.Ref(issue.Number), "--reason", "No")
		d.Await(issue.Number, work.NeedsHuman)
	}
	b := signedInBrowser(t, d, 1280)
	row := func(title string) string { return fmt.Sprintf("#retry-%d", ids[title]) }
	b.press(row("clicked") + ` form[action$=dismiss] button`)
	b.await("!" + one(row("clicked")) + " && " + one(row("closed")))
	issues["closed"].Close(w.Maintainer)
	issues["relabelled"].Label(w.Maintainer, w.Config.TriggerLabel)
	for range 2 {
		rig.Contains(t, "the reply", d.Run("dismiss", w.Ref(issues["commanded"].Number)), "Dismissed item")
	}
	b.await("!" + one("[id^=retry-]"))
	rig.Equal(t, "remarks of it", w.Count(fmt.Sprintf("work_item_events WHERE item_id = %d AND message LIKE 'Dismissed%%'", ids["commanded"])), 1)
	rig.Equal(t, "closed items", len(rig.Get[view.Items](d, "/items?standing=closed").Items), 4)
	operator(d).get(itemPath(ids["closed"])).is(http.StatusOK, "closed on GitHub", "No draft held up").lacks(`id="retry"`)

	b.open(d.API.URL + itemPath(ids["clicked"]))
	b.see("#why", "Dismissed by")
	b.press("#retry")
	b.see("#why", "Read and decide")
	d.Run("reject", fmt.Sprint(d.AwaitDraft(issues["clicked"].Number, 2).Approvals[0].ID), "--reason", "Still no")
	b.see("#why", "Still no", "retry with a note", "Dismiss")
	rig.Equal(t, "the page names a command", b.holds(one("#why")+`.innerText.includes("factory retry")`), false)
}

func TestWhatWaitsAndWhatHasEndedIsShown(t *testing.T) {
	t.Parallel()
	w := rig.New(t, rig.Options{})
	d := w.Serve()
	b := signedInBrowser(t, d, 1280)
	d.Run("hold", "--for", "1h", "--reason", "a release")
	issue := w.Label("Greet", "")
	b.see("#labels", w.Ref(issue.Number), "a release")
	d.Run("release", "1")
	b.await("!" + one("#labels"))

	rig.SQL[int](w, `INSERT INTO pauses (kind, scope, code, reason, until) VALUES ('outage', 'agents', 'claude_usage_limit', 'A limit', now() + interval '1 hour')`)
	rig.SQL[int](w, `INSERT INTO notices (code, subject, title, message) VALUES ('claude_usage_limit', '', 'A limit is reached', 'Wait.')`)
	b.see("#inbox", "A limit is reached")
	d.Run("release", "2")
	b.await("!" + one("[id^=notice-]"))

	d.Run("schedules", "freeze", "poll_issues", "--for", "1h", "--reason", "Quiet")
	b.open(d.API.URL + "/system")
	b.press(`form[action$="cleanup/run"] button`)
	b.await(one("tr:has(#freeze-cleanup) [data-label=Last]") + `.innerText === "just now"`)
}

func TestSearch(t *testing.T) {
	t.Parallel()
	w := rig.New(t, rig.Options{})
	web := w.GitHub.AddRepo("acme/web", github.RepoOptions{})
	w.Config.Repos = append(w.Config.Repos, "acme/web")
	d := w.Serve()
	titles := []string{"Überweisung schlägt fehl", "Export of 100% fails", "Fix the C# port"}
	w.Label(titles[0], "")
	w.Label(titles[1], "")
	web.OpenIssue(w.Maintainer, titles[2], "", w.Config.TriggerLabel)
	testkit.Eventually(t, "three items", func() bool { return len(rig.Get[view.Items](d, "/items").Items) == 3 })
	me := operator(d)
	for search, want := range map[string]string{
		"überweisung": "0", "SCHLÄGT": "0", "fails  export": "1", "export fehl": "", "%": "1", "_": "", `\`: "", "c#": "2", "100": "1", "2": "1",
		"#1": "02", "acme/web#1": "2", "ACME/app#1": "0", "web#1": "2", "acme/web#2": "", "#1 port": "2", "https://github.com/acme/app/issues/2#top": "1",
	} {
		found := me.get("/items?q=" + url.QueryEscape(search)).is(http.StatusOK)
		for i, title := range titles {
			rig.Equal(t, fmt.Sprintf("%q finds %q", search, title), strings.Contains(found.html, title), strings.Contains(want, fmt.Sprint(i)))
		}
	}
}
