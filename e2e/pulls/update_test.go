package pulls_test

import (
	"testing"

	"github.com/atelier-works/factory/e2e/rig"
	"github.com/atelier-works/factory/internal/sim/github"
	"github.com/atelier-works/factory/internal/testkit"
	"github.com/atelier-works/factory/internal/work"
)

func (p pull) awaitUpdate() {
	p.d.T.Helper()
	testkit.Eventually(p.d.T, "the base to be merged in", func() bool { return len(p.d.Repo.Log(p.head()+"..main")) == 0 })
}

func TestABranchFromARedBaseIsUpdatedOnceThatIsMended(t *testing.T) {
	t.Parallel()
	w := unreviewed(t, rig.Options{})
	w.Repo.SetCheck("main", github.Check{Name: "test", Conclusion: github.Failure})
	p := ownPulls(w.Serve(), "Greet")[0]
	p.check("test", github.Failure)
	w.AwaitMessage(p.ref(), "base branch fails the same")

	w.Repo.SetCheck(w.Repo.Commit(w.Maintainer, "main", "Mend the test", github.Files{"mend.txt": "mended\n"}), github.Check{Name: "test", Conclusion: github.Success})
	p.awaitUpdate()
	p.check("test", github.Success)
	w.AwaitMessage(p.ref(), "is ready to merge", "Its base has been merged in")
	rig.Equal(t, "items on the pull request", w.Count("follow_ups"), 0)
}

func TestABranchIsKeptUpToDateWhereTheRulesWantIt(t *testing.T) {
	t.Parallel()
	w := newWorld(t, rig.Options{})
	strict := github.Rule{Branches: "main", RequiredChecks: []string{"test"}, UpToDate: true, Classic: true}
	w.Repo.SetRules(strict)
	p := ownPulls(w.Serve(), "Greet")[0]
	p.check("test", github.Success)
	w.AwaitMessage(p.ref(), "is ready to merge")

	w.Repo.Commit(w.Maintainer, "main", "Move on", github.Files{"one.txt": "one\n"})
	p.awaitUpdate()
	p.awaitHeld(work.CIRunning)
	p.check("test", github.Success)
	p.awaitRow("ready")
	rig.Equal(t, "GitHub's refusal", p.Refusal(), "")
	rig.Equal(t, "follow-ups", p.causes(), "own_push")

	w.Repo.SetRules(strict, github.Rule{Branches: "factory/*", PullRequest: true})
	w.Repo.Commit(w.Maintainer, "main", "Move again", github.Files{"two.txt": "two\n"})
	w.AwaitMessage(p.ref(), "is no longer ready", "GitHub did not update it", "Update its branch.")
	p.awaitRest()
	rig.Equal(t, "requests to update it", len(w.GitHub.Requests(github.RouteUpdateBranch)), 2)
	p.wantReadyMessages(1)
}
