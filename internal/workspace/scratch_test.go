package workspace

import (
	"testing"

	"github.com/atelier-works/factory/internal/sandbox"
	sim "github.com/atelier-works/factory/internal/sim/github"
)

// tryOut enters a workspace for a draft or, given a commit, for a review.
func (f *fixture) tryOut(plan Plan, sha string) *Space {
	f.t.Helper()
	plan.Suffix = "scratch"
	space, err := f.Enter(f.t.Context(), plan)
	f.ok(err)
	defer space.Leave()
	prepare := space.PlaceWithoutWaiting
	if sha != "" {
		prepare = space.PlaceAfterSetup(sha)
	}
	_, err = prepare(f.t.Context())
	f.ok(err)
	return space
}

func TestADraftUsesTheLastPreparedTreeAndNeverWaitsForSetup(t *testing.T) {
	t.Parallel()
	const look = "cat deps code 2>/dev/null; echo left >> deps"
	f := installing(t, sandbox.Bubblewrap)
	first := f.plan(1)
	building, err := f.enter(t.Context(), f.recipe(first), first)
	f.ok(err)
	f.prints(f.tryOut(first, ""), look, "base")
	f.prints(f.tryOut(first, ""), look, "base")
	building.Leave()

	f.ok(f.Prepared(t.Context(), first))
	f.commit("main", sim.Files{"package.json": "2", "code": "newer"})
	f.prints(f.tryOut(f.plan(2), ""), look, "1newer")
	f.settings.Env = map[string]string{"OTHER": "settings"}
	f.prints(f.tryOut(f.plan(2), ""), look, "newer")
	f.setupPrinted("1")
}

func TestAPreparedTreeIsAwaitedOnlyWhileItIsSealed(t *testing.T) {
	t.Parallel()
	f := installing(t, sandbox.Bubblewrap)
	plan := f.plan(1)
	for _, rebuilt := range []bool{false, true} {
		f.ok(f.Prepared(t.Context(), plan))
		held, err := f.enter(t.Context(), f.recipe(plan), plan)
		f.ok(err)
		got := make(chan bool)
		go func() { got <- f.takeWhileSealed(t.Context(), held.name) }()
		if rebuilt {
			f.ok(held.wipe())
		} else {
			held.Leave()
		}
		equal(t, "the tree was taken", <-got, !rebuilt)
		held.Leave()
	}
}

func TestAReviewSharesNothingWithAnImplementer(t *testing.T) {
	t.Parallel()
	for _, mode := range []string{sandbox.Bubblewrap, sandbox.Landlock} {
		f := installing(t, mode)
		plan := f.plan(1)
		head := f.commit("topic", sim.Files{"code": "changed"})
		implementer, _ := f.prepare(plan, Want{SHA: head})
		f.prints(implementer, `echo implementer | tee -a deps ~/left "$GOCACHE"`, "implementer")
		for range 2 {
			f.prints(f.tryOut(plan, head), `cat deps code ~/left "$GOCACHE" 2>/dev/null; echo reviewer > "$GOCACHE"`, "1changed")
		}
		f.prints(implementer, `cat "$GOCACHE"`, "implementer")
		f.setupPrinted("1")
	}
}

func TestAReviewGoesOnWhenSetupFails(t *testing.T) {
	t.Parallel()
	f := installing(t, sandbox.Bubblewrap)
	f.commit("main", sim.Files{"package.json": "!"})
	f.prints(f.tryOut(f.plan(1), f.commit("topic", sim.Files{"code": "changed"})), "cat deps code 2>/dev/null", "changed")
}
