package console_test

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/atelier-works/factory/e2e/rig"
	"github.com/atelier-works/factory/internal/sim/github"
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
