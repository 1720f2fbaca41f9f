package operations_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/atelier-works/factory/e2e/rig"
	"github.com/atelier-works/factory/internal/api"
	"github.com/atelier-works/factory/internal/sim/github"
	"github.com/atelier-works/factory/internal/testkit"
	"github.com/atelier-works/factory/internal/view"
	"github.com/atelier-works/factory/internal/work"
)

func awaitWait(d *rig.Daemon, itemID int64, reason string) {
	d.T.Helper()
	testkit.Eventually(d.T, "the item to wait for "+reason, func() bool { return strings.Contains(d.Item(itemID).WaitingFor, reason) })
}

func TestHoldsPauseClaimsAndAgents(t *testing.T) {
	t.Parallel()
	w := rig.New(t, rig.Options{})
	other := w.GitHub.AddRepo("acme/other", github.RepoOptions{})
	other.OpenIssue(w.Maintainer, "An earlier issue", "It keeps the numbers of the two repositories apart.")
	w.Config.Repos = append(w.Config.Repos, other.FullName())
	d := w.Serve()

	hold := runJSON[view.Hold](d, "hold", "Acme/App", "--for", "2h", "--reason", "Release day")
	w.AwaitMessage("holds new work in acme/app for 2h", "Release day")
	d.Kill()
	held := w.Label("Held", "This waits.")
	free := other.OpenIssue(w.Maintainer, "Free", "This goes on.", w.Config.TriggerLabel)
	d.Start()
	drafted := d.AwaitDraft(free.Number, 1)
	w.AwaitCount("flow_runs WHERE flow = 'claim' AND wait_reason LIKE '%Release day'", 1)
	rig.Equal(t, "labels on the held issue", len(held.State().Labels), 1)
	rig.Contains(t, "holds", d.Run("holds"), "acme/app", "in 2h", "Release day")
	d.Run("release", fmt.Sprint(hold.ID))
	d.AwaitDraft(held.Number, 1)

	// A hold on everything stops the agents of items that are under way, and expires.
	d.Run("hold", "--for", "1d", "--reason", "Migration")
	d.Approve(free.Number)
	awaitWait(d, drafted.ID, "Migration")
	rig.Equal(t, "agent runs during the hold", len(d.Item(drafted.ID).Runs), 1)
	rig.SQL[int](w, "UPDATE pauses SET until = now()")
	d.Await(free.Number, work.PROpen)
	rig.Equal(t, "holds at the end", d.Run("holds"), "Nothing is held.\n")
}

func TestReleaseOverrulesAnOutageButNotTheBudget(t *testing.T) {
	t.Parallel()
	w := rig.New(t, rig.Options{})
	d := w.Serve()
	outage := func(code string) string {
		return fmt.Sprint(rig.SQL[int64](w, `INSERT INTO pauses (kind, scope, code, reason, until)
			VALUES ('outage', 'agents', '`+code+`', 'Nearly used', now() + interval '3 hours') RETURNING id`)[0])
	}
	allowance := outage("claude_allowance")
	receipt := runJSON[api.Receipt](d, "submit", rig.RepoName, "--title", "Greet")
	awaitWait(d, *receipt.ItemID, "Nearly used")
	rig.Contains(t, "holds", d.Run("holds"), "factory", "Nearly used")
	d.Run("release", allowance)
	d.AwaitDraft(*receipt.Number, 1)

	refused(d, 1, []string{"release", outage("daily_budget")}, "budget.daily_usd")
	rig.Equal(t, "holds in force", len(runJSON[view.Holds](d, "holds").Holds), 1)
}

func schedule(d *rig.Daemon, name string) view.Schedule {
	d.T.Helper()
	all := rig.Get[view.Schedules](d, "/schedules").Schedules
	return all[slices.IndexFunc(all, func(s view.Schedule) bool { return s.Name == name })]
}

func TestFreezesSkipTicks(t *testing.T) {
	t.Parallel()
	w := rig.New(t, rig.Options{})
	d := w.Serve()
	awaitTick := func() {
		next := *schedule(d, "poll_issues").NextRunAt
		testkit.Eventually(t, "a tick", func() bool { return schedule(d, "poll_issues").NextRunAt.After(next) })
	}
	freeze := func() {
		d.Run("schedules", "freeze", "poll_issues", "--for", "1h", "--reason", "Quota")
		awaitTick()
		testkit.Eventually(t, "the last poll to end", func() bool { return !schedule(d, "poll_issues").Running })
	}

	freeze()
	lastRun := fmt.Sprint(schedule(d, "poll_issues").LastRunAt)
	d.Stop()
	first := w.Label("First", "Seen by a run by hand.")
	d.Start()
	awaitTick()
	awaitTick()
	rig.Equal(t, "the last run while frozen", fmt.Sprint(schedule(d, "poll_issues").LastRunAt), lastRun)
	rig.Contains(t, "schedules", d.Run("schedules"), "poll_issues", "frozen until", "Quota", "backup", "off")
	d.Run("schedules", "run", "poll_issues")
	d.AwaitDraft(first.Number, 1)

	second := w.Label("Second", "Seen after the thaw.")
	d.Run("schedules", "thaw", "poll_issues")
	d.AwaitDraft(second.Number, 1)

	freeze()
	third := w.Label("Third", "Seen when the freeze expires.")
	rig.SQL[int](w, "UPDATE pauses SET until = now()")
	d.AwaitDraft(third.Number, 1)
	rig.Equal(t, "the freeze at the end", schedule(d, "poll_issues").FrozenUntil, nil)
}
