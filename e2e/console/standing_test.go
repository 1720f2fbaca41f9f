package console_test

import (
	"net/http"
	"testing"

	"github.com/atelier-works/factory/e2e/rig"
	"github.com/atelier-works/factory/internal/sim/github"
	"github.com/atelier-works/factory/internal/testkit"
	"github.com/atelier-works/factory/internal/view"
	"github.com/atelier-works/factory/internal/work"
)

func TestEverySurfaceShowsOneStanding(t *testing.T) {
	t.Parallel()
	w := rig.New(t, rig.Options{})
	w.CarryPulls()
	w.Config.Review.Auto = false
	d := w.Serve()
	me := operator(d)
	stands := func(state work.StandingState, headline, badge, why string) {
		t.Helper()
		testkit.Eventually(t, "the standing "+headline, func() bool {
			items := rig.Get[view.Items](d, "/items?standing="+string(state)).Items
			return len(items) == 1 && items[0].Standing.Headline == headline
		})
		rig.Contains(t, "the API", d.Item(1).Standing.Why, why)
		rig.Contains(t, "the list", d.Run("items", "--standing", string(state)), "STANDING", headline)
		rig.Contains(t, "another list", d.Run("items", "--standing", "done"), "No items")
		rig.Contains(t, "factory show", d.Run("show", "1"), "Standing: "+headline, why)
		me.get("/items?state="+string(state)).is(http.StatusOK, badge)
		me.get("/items?state=done").is(http.StatusOK, "Nothing matches")
		me.get(itemPath(1)).is(http.StatusOK, badge)
	}

	issue := d.Label("Greet", "Please.")
	d.AwaitDraft(issue.Number, 1)
	stands(work.StandNeedsDecision, "awaiting approval", `asks">Awaiting approval<`, "A draft waits")
	rig.Contains(t, "the next step", d.Item(1).Standing.Next, "`factory approve 1`")
	w.AwaitMessage("has a draft waiting")
	rig.Contains(t, "the news in the log", d.Log(), d.Item(1).Standing.Next)

	d.Run("hold", "--for", "1h", "--reason", "a release")
	d.Approve(issue.Number)
	stands(work.StandWaiting, "waiting", `quiet">Waiting<`, "a release")
	d.Run("release", "1")

	d.Await(issue.Number, work.PROpen)
	pull := w.Repo.Pulls()[0]
	w.Repo.SetCheck(pull.State().HeadSHA, github.Check{Name: "test", Conclusion: github.Success})
	w.AwaitMessage("is ready to merge")
	rig.Equal(t, "the state once people are told", d.Item(1).Standing.State, work.StandReady)
	stands(work.StandReady, "ready to merge", `good">Ready to merge<`, "It is ready to merge.")
	me.get("/").is(http.StatusOK, `good">Ready to merge<`)

	me.get(itemPath(1)).is(http.StatusOK, `id="pause"`)
	me.post(itemPath(1)+"/pause", nil)
	stands(work.StandWaiting, "paused", `quiet">Paused<`, "has taken it over")
	me.get(itemPath(1)).is(http.StatusOK, `id="resume"`)
	me.post(itemPath(1)+"/resume", nil)
	stands(work.StandReady, "ready to merge", `good">Ready to merge<`, "It is ready to merge.")

	pull.Merge(w.Maintainer)
	stands(work.StandMerged, "merged", `merged">Merged<`, "was merged")
	me.get("/").is(http.StatusOK, "Nothing needs you")

	d.Stop()
	rig.SQL[int](w, "DELETE FROM item_standings")
	d.Start()
	rig.Equal(t, "the state that a start fills in", d.Item(1).Standing.State, work.StandMerged)

	refused := d.Try("items", "--standing", "fine")
	rig.Contains(t, "the refusal", refused.Stderr, "needs_decision")
}
