package release_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/atelier-works/factory/e2e/rig"
	"github.com/atelier-works/factory/internal/sim/github"
	"github.com/atelier-works/factory/internal/sim/model"
	"github.com/atelier-works/factory/internal/testkit"
	"github.com/atelier-works/factory/internal/view"
	"github.com/atelier-works/factory/internal/work"
)

// Each file in testdata is the backup of a release's database, with an item in
// every status and some in mid-flow. A file is never changed. To add one for a
// new release, run this test with NEW_FIXTURE=name.
func TestStoredDatabasesAreOpenedAndFinished(t *testing.T) {
	t.Parallel()
	if name := os.Getenv("NEW_FIXTURE"); name != "" {
		recordFixture(t, rig.Must(filepath.Abs(filepath.Join("testdata", name+".backup"))))
	}
	fixtures := rig.Must(filepath.Glob("testdata/*.backup"))
	if len(fixtures) == 0 {
		t.Fatal("there is no fixture")
	}
	for _, path := range fixtures {
		t.Run(filepath.Base(path), func(t *testing.T) { finishFixture(t, rig.Must(filepath.Abs(path))) })
	}
}

func allItems(d *rig.Daemon) []view.Item { return rig.Get[view.Items](d, "/items").Items }

func finishFixture(t *testing.T, path string) {
	t.Helper()
	w := newFixtureWorld(t, succeed)
	w.Repo.Commit(w.Account, "opened", "Add a greeting", github.Files{"greeting.txt": "hello\n"})
	w.Repo.OpenPull(w.Account, github.PullOptions{Title: "The pull request of the item in pr_open", Head: "opened"})
	d := w.NewDaemon()
	d.Run("restore", path)
	// Time has not stood still since the fixture was made.
	rig.SQL[int](w.World, "UPDATE approval_requests SET expires_at = now() + interval '7 days' WHERE status = 'pending'")
	stored := rig.SQL[work.Status](w.World, "SELECT status FROM work_items ORDER BY id")
	for _, status := range work.Statuses() {
		rig.Equal(t, "the fixture has an item in "+string(status), slices.Contains(stored, status), true)
	}
	rig.Equal(t, "the repository's id", rig.SQL[int64](w.World, "SELECT id FROM repositories")[0], w.Repo.ID)

	d.Start()
	for i, status := range stored {
		if status.Stopped() {
			d.Run("retry", strconv.Itoa(i+1))
		}
	}
	testkit.Eventually(t, "every item to end", func() bool {
		for _, request := range rig.Get[view.Approvals](d, "/approvals?status=pending").Approvals {
			d.Run("approve", fmt.Sprint(request.ID))
		}
		return !slices.ContainsFunc(allItems(d), func(it view.Item) bool { return it.Status.Active() })
	})

	ends := map[work.Kind]work.Status{work.Issue: work.PROpen, work.PRReview: work.Reviewed, work.PRFix: work.RereviewRequested, work.Audit: work.Audited}
	opened := 0
	for i, status := range stored {
		it := d.Item(int64(i + 1))
		want := ends[it.Kind]
		if status == work.Cancelled || status == work.Approved || status == work.Blocked {
			want = status
		}
		rig.Equal(t, fmt.Sprintf("item %d, which was %s (%s)", it.ID, status, it.ReasonMessage), it.Status, want)
		if it.Status == work.PROpen {
			opened++
		}
	}
	rig.Equal(t, "pull requests", len(w.Repo.Pulls()), len(pullTitles)+1+opened)
	for _, c := range w.Model.Conversations(model.Implement) {
		if strings.Contains(c.Prompt, "Title: implementing") {
			rig.Contains(t, "the prompt of the round that was cut short", c.Prompt, "already holds earlier work", "unwanted.txt` failed")
		}
	}
}

func recordFixture(t *testing.T, path string) {
	t.Helper()
	var midFlow atomic.Bool
	w := newFixtureWorld(t, func(c model.Conversation) []model.Step {
		titled := func(title string) bool {
			return strings.Contains(c.FirstPrompt, "Title: "+title) && c.Stage != model.Audit
		}
		switch {
		case titled("implementing") && c.Stage == model.Implement && !strings.Contains(c.Prompt, "came back"):
			return []model.Step{model.Write("unwanted.txt", "x\n"), rig.Implements("done", "Tries.")}
		case midFlow.Load():
			return []model.Step{model.Bash("true"), model.Wait(nil)}
		case titled("failed"):
			return []model.Step{model.Fail(404)}
		case titled("needs_human") && c.Stage == model.Implement:
			return []model.Step{rig.Implements("no_change", "It is there already.")}
		}
		return succeed(c)
	})
	cfg := w.Config
	cfg.Claude.Concurrency, cfg.Implement.Enabled, cfg.Budget.DailyUSD = 5, false, 500
	d := w.Serve()
	label := func(title, name string) int {
		w.titled[title].Label(w.Maintainer, name)
		return w.titled[title].Number
	}
	reach := func(kind work.Kind, number int, status work.Status) {
		d.AwaitItem(kind, number, string(status), func(it view.Item) bool { return it.Status == status })
	}
	d.Approve(label("approved", cfg.TriggerLabel))
	reach(work.Issue, w.titled["approved"].Number, work.Approved)
	d.Stop()
	cfg.Implement.Enabled = true
	d.Start()

	for _, title := range issueTitles[1:] {
		label(title, cfg.TriggerLabel)
	}
	for _, title := range []string{"expired", "cancelled", "implementing"} {
		d.Await(w.titled[title].Number, work.AwaitingApproval)
	}
	d.Approve(w.titled["pr_open"].Number)
	d.Approve(w.titled["needs_human"].Number)
	d.Run("cancel", w.Ref(w.titled["cancelled"].Number))
	rig.SQL[int](w.World, "UPDATE approval_requests SET expires_at = now() WHERE item_id IN (SELECT id FROM work_items WHERE title = 'expired')")
	for _, title := range issueTitles[1 : len(issueTitles)-1] {
		reach(work.Issue, w.titled[title].Number, work.Status(title))
	}
	reach(work.PRReview, label("reviewed", cfg.ReviewLabel), work.Reviewed)
	reach(work.PRFix, label("rereview_requested", cfg.FixLabel), work.RereviewRequested)
	reach(work.PRFix, label("blocked", cfg.FixLabel), work.Blocked)
	d.Run("audit")

	midFlow.Store(true)
	d.Approve(w.titled["implementing"].Number)
	label("reviewing", cfg.ReviewLabel)
	label("fixing", cfg.FixLabel)
	testkit.Eventually(t, "three agents", func() bool { return w.Model.Waiting() == 3 })
	d.Run("audit", "--no-wait")
	testkit.Eventually(t, "four agents", func() bool { return w.Model.Waiting() == 4 })
	for _, issue := range w.queued { // more than there are workers, so that the last stay picked
		issue.Label(w.Maintainer, cfg.TriggerLabel)
	}
	testkit.Eventually(t, "the queue", func() bool {
		return w.Model.Waiting() == 5 && len(d.Items(work.Issue, w.queued[len(w.queued)-1].Number)) == 1 &&
			rig.SQL[int](w.World, "SELECT count(*) FROM nominations")[0] == 0
	})
	d.Kill()
	// Stacks name the paths of the machine that made them.
	rig.SQL[int](w.World, "UPDATE job_failures SET stack = ''")
	rig.SQL[int](w.World, `UPDATE flow_steps SET failure = convert_to((convert_from(failure, 'UTF8')::jsonb - 'stack')::text, 'UTF8')`)
	rig.SQL[int](w.World, `UPDATE config_snapshots
		SET config = convert_to(jsonb_set(convert_from(config, 'UTF8')::jsonb, '{claude,command}', '"claude"')::text, 'UTF8')`)
	d.Run("backup", path)
}
