package pulls_test

import (
	"testing"

	"github.com/atelier-works/factory/e2e/rig"
	"github.com/atelier-works/factory/internal/sim/github"
	"github.com/atelier-works/factory/internal/work"
)

func TestARepairAndAComparisonDoWithoutLogsThatCannotBeReached(t *testing.T) {
	t.Parallel()
	w := newWorld(t, rig.Options{})
	w.Config.Review.Auto = false
	w.GitHub.Intercept(func(r github.Request) *github.Fault {
		if r.Route == github.RouteDownload {
			return &github.Fault{Drop: true}
		}
		return nil
	})
	p := ownPulls(w.Serve(), "Greet")[0]
	p.failTwice(github.Check{Name: "test", Conclusion: github.Failure, Log: "It is broken."})
	p.await(work.PRFix, 1, work.RereviewRequested)
	rig.Contains(t, "the daemon's log", p.d.Log(), "A repair goes on without a job's log")

	w.Repo.SetCheck("main", github.Check{Name: "test", Conclusion: github.Failure, Log: "1..1\nnot ok 1 old\n"})
	w.Repo.SetCheck(p.head(), github.Check{Name: "test", Conclusion: github.Failure, Log: "1..1\nnot ok 1 new\n"})
	w.AwaitMessage(p.ref(), "needs a person", "base branch fails the same", "test")
	rig.Contains(t, "the daemon's log", p.d.Log(), "is judged without its log")
}
