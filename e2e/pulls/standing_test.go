package pulls_test

import (
	"fmt"
	"testing"

	"github.com/atelier-works/factory/e2e/rig"
	"github.com/atelier-works/factory/internal/sim/github"
	"github.com/atelier-works/factory/internal/testkit"
	"github.com/atelier-works/factory/internal/work"
)

func TestAPullRequestIsReadyOnlyWhileItIs(t *testing.T) {
	t.Parallel()
	w := newWorld(t, rig.Options{})
	w.Config.Review.Auto = false
	d := w.Serve()
	p := ownPulls(d, "Greet")[0]
	await := func(ready bool, ci string) {
		testkit.Eventually(t, fmt.Sprintf("ready to be %t with CI %s", ready, ci), func() bool {
			pull := d.Item(1).PullRequest
			return pull != nil && pull.Ready == ready && pull.CI == ci
		})
	}
	w.Repo.SetCheck(p.head(), github.Check{Name: "test", Conclusion: github.Success})
	await(true, "passed")
	w.AwaitMessage(p.ref(), "is ready to merge")
	rig.Contains(t, "factory show", d.Run("show", "1"), fmt.Sprintf("Pull request #%d, open", p.Number), "It is ready to merge.", "CI: passed, on commit "+p.head()[:7])

	w.Repo.SetCheck(p.push("more.txt"), github.Check{Name: "test"})
	await(false, "pending")
	d.Run("schedules", "run", "daily_summary")
	rig.Contains(t, "the summary", w.AwaitMessage("Daily summary"), "Waiting: 0")

	w.Repo.SetCheck(p.head(), github.Check{Name: "test", Conclusion: github.Success})
	p.age("5 minutes")
	await(true, "passed")
	rig.Equal(t, "messages of readiness", len(w.Messages(p.ref(), "is ready to merge")), 1)

	p.age("2 minutes")
	p.awaitRow("ci_due_at IS NULL AND due_at IS NULL AND fingerprint <> ''")
	p.check("audit", github.Failure)
	p.recheck()
	w.AwaitMessage(p.ref(), "is no longer ready", "is being run again")
	p.awaitHeld(work.CIRunning)
	p.check("audit", github.Success)
	w.AwaitCount("work_item_events WHERE message LIKE '%is ready to merge%'", 2)
	await(true, "passed")
	p.awaitRest()

	// It stays ready while GitHub looks for conflicts. That doubt is short, so every standing is recorded.
	rig.SQL[int](w, "CREATE TABLE standings (ready boolean, standing text)")
	rig.SQL[int](w, `CREATE FUNCTION record_standing() RETURNS trigger LANGUAGE plpgsql AS
		$$ BEGIN INSERT INTO standings VALUES (NEW.ready, NEW.standing); RETURN NULL; END $$`)
	rig.SQL[int](w, "CREATE TRIGGER record_standing AFTER UPDATE ON pull_requests FOR EACH ROW EXECUTE FUNCTION record_standing()")
	// A recheck would take GitHub's one doubtful answer before a look could.
	d.Run("schedules", "freeze", "watch_ci", "--for", "1h", "--reason", "Testing")
	w.AwaitRequests(github.RouteListIssues, 2)
	w.Repo.Commit(w.Maintainer, "main", "Move the base", github.Files{"other.txt": "apart\n"})
	p.age("1 second")
	testkit.Eventually(t, "GitHub to be asked", func() bool { return w.Count("standings WHERE standing LIKE 'GitHub is working out%'") > 0 })
	p.awaitRow("standing = 'It is ready to merge.'")
	rig.Equal(t, "times that it was not ready", w.Count("standings WHERE NOT ready"), 0)
}
