// Package writes_test has GitHub change under factory, refuse its writes, and answer as it does not expect.
package writes_test

import (
	"net/http"
	"slices"
	"sync"
	"testing"

	"github.com/atelier-works/factory/e2e/rig"
	"github.com/atelier-works/factory/internal/sim/github"
	"github.com/atelier-works/factory/internal/testkit"
	"github.com/atelier-works/factory/internal/view"
	"github.com/atelier-works/factory/internal/work"
)

func TestMain(m *testing.M) { rig.Main(m) }

func editingRuns(it view.ItemDetail) int {
	return len(slices.DeleteFunc(it.Runs, func(run view.AgentRun) bool { return run.Stage != "implement" }))
}

// personsPull has the maintainer open a pull request with one request for a change, in a thread.
func personsPull(w *rig.World) *github.Pull {
	w.Repo.Commit(w.Maintainer, "topic", "Add a list", github.Files{"list.txt": "one\ntwo\n"})
	pull := w.Repo.OpenPull(w.Maintainer, github.PullOptions{Title: "Add a list", Head: "topic"})
	pull.Review(w.Maintainer, github.Commented, "", github.LineComment{Path: "list.txt", Line: 1, Body: "Add a note."})
	return pull
}

// unseenByPolls makes a change just before the first request that meets a condition. From then until stop,
// listings show no news, so that only the look before a write can find it.
func unseenByPolls(w *rig.World, when func(github.Request) bool, change func()) (stop func()) {
	var mu sync.Mutex
	changed := false
	return w.GitHub.Intercept(func(r github.Request) *github.Fault {
		mu.Lock()
		defer mu.Unlock()
		switch {
		case r.Route == github.RouteListIssues:
			if changed {
				return &github.Fault{Status: http.StatusOK, Body: "[]"}
			}
		case !changed && when(r):
			changed = true
			change()
		}
		return nil
	})
}

// awaitStop waits for the newest item of a kind to stop, sparing it the pauses between tries.
func awaitStop(d *rig.Daemon, kind work.Kind, number int) view.ItemDetail {
	d.T.Helper()
	var items []view.Item
	testkit.Eventually(d.T, "the item to stop", func() bool {
		rig.SQL[int](d.World, "UPDATE flow_runs SET wake_at = now() WHERE state = 'open' AND job_id IS NULL")
		items = d.Items(kind, number)
		return len(items) > 0 && items[0].Status.Stopped()
	})
	return d.Item(items[0].ID)
}
