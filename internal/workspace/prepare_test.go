package workspace

import (
	"context"
	"errors"
	"os"
	"testing"

	"golang.org/x/sync/errgroup"

	"github.com/atelier-works/factory/internal/sandbox"
	sim "github.com/atelier-works/factory/internal/sim/github"
)

// installing is a repository whose setup prints the versions that it has installed in the tree so far.
func installing(t *testing.T, mode string) *fixture {
	t.Helper()
	f := newFixture(t, sandbox.Options{Mode: mode}, sim.Files{".gitignore": "deps", "package.json": "1", "code": "base"})
	f.settings.Setup = []string{"cat package.json >> deps; cat deps; ! grep -q '2x\\|!' deps"}
	return f
}

func TestConcurrentPlansShareOneSetup(t *testing.T) {
	t.Parallel()
	for _, mode := range []string{sandbox.Bubblewrap, sandbox.Landlock} {
		f := installing(t, mode)
		plan := f.plan(1)
		var group errgroup.Group
		for id := range 3 {
			group.Go(func() error { return f.MakeReady(t.Context(), another(plan, id+1)) })
		}
		f.ok(group.Wait())
		f.prints(f.atBase(plan), "echo agent | tee -a deps > ~/own; cat deps", "1agent")
		f.prints(f.atBase(another(plan, 2)), "cat deps; ls ~", "1")
		f.setupPrinted("1")
	}
}

func TestANewerBaseStartsFromTheLastTree(t *testing.T) {
	t.Parallel()
	f := installing(t, sandbox.Bubblewrap)
	f.ok(f.Prepared(t.Context(), f.plan(1)))
	f.commit("main", sim.Files{"package.json": "2"})
	f.ok(f.Prepared(t.Context(), f.plan(1)))
	f.setupPrinted("1", "12")

	f.commit("main", sim.Files{"package.json": "x"})
	f.prints(f.atBase(f.plan(1)), "cat deps", "x")
	f.setupPrinted("12x", "x")

	f.commit("main", sim.Files{"package.json": "!"})
	broken := f.plan(1)
	if failed, ok := errors.AsType[*SetupError](f.Prepared(t.Context(), broken)); !ok || failed.ExitCode != 1 {
		t.Errorf("a setup that fails gives %+v", failed)
	}
	equal(t, "its tree is kept", exists(f.Git.TreeDir(f.recipe(broken))), false)
}

func TestSetupRunsAgainOnACommitThatChangesItsInputs(t *testing.T) {
	t.Parallel()
	f := installing(t, sandbox.Bubblewrap)
	plan := f.plan(1)
	for _, c := range []struct {
		files       sim.Files
		ran, failed bool
		deps        string
	}{
		{sim.Files{"code": "edited"}, false, false, "1"},
		{sim.Files{"package.json": "2"}, true, false, "12"},
		{sim.Files{"package.json": "!"}, true, true, "1"},
	} {
		space, again := f.prepare(plan, Want{SHA: f.commit("topic", c.files)})
		equal(t, "ran and failed", []bool{again.Ran, again.Failed != nil}, []bool{c.ran, c.failed})
		f.prints(space, "cat deps; echo left >> deps", c.deps)
	}
	space, _ := f.prepare(plan, Want{SHA: plan.Base, Reuse: true})
	f.prints(space, "cat deps code", "1left\nbase")
	f.setupPrinted("1", "12", "1!")
}

func TestDamagedTreesAreRebuilt(t *testing.T) {
	t.Parallel()
	f := installing(t, sandbox.Bubblewrap)
	plan := f.plan(1)
	prepared := f.recipe(plan)
	f.ok(f.MakeReady(t.Context(), plan))
	f.ok(os.WriteFile(f.inTree("item-1", "deps"), []byte("damaged"), 0o600))
	f.prints(f.atBase(plan), "cat deps", "1")
	f.setupPrinted("1")

	for _, file := range []string{f.inTree(prepared, "deps"), f.Git.TreeDir(prepared) + "/state", f.space(prepared, plan).file(sealFile)} {
		f.ok(os.WriteFile(file, []byte("damaged"), 0o600))
		f.prints(f.atBase(plan), "cat deps", "1")
		f.setupPrinted("1")
	}

	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	if space, _, err := f.enterPrepared(cancelled, Recipe(prepared), plan); err == nil {
		space.Leave()
	}
	equal(t, "the tree outlasts a cancelled item", exists(f.inTree(prepared, "deps")), true)
}

func TestATreeThatRecordsItsPathWorksWhereItIsUsed(t *testing.T) {
	t.Parallel()
	for mode, setups := range map[string]int{sandbox.Bubblewrap: 1, sandbox.Landlock: 3} {
		f := installing(t, mode)
		f.settings.Setup = []string{`echo "cat $PWD/code" > deps`} // as a virtual environment does
		plan := f.plan(1)
		for id := range 2 {
			f.prints(f.atBase(another(plan, id+1)), "echo edited > code; sh deps", "edited")
		}
		equal(t, "setups under "+mode, len(f.setups), setups)
	}
}

func TestSetupSecretsMeetNothingOfOtherWork(t *testing.T) {
	t.Parallel()
	const leftovers = `grep -hs . code deps ~/left "$GOCACHE" | xargs`
	const leave = `| tee deps ~/left > "$GOCACHE"`
	for _, mode := range []string{sandbox.Bubblewrap, sandbox.Landlock} {
		f := installing(t, mode)
		f.settings.Setup = nil
		f.prints(f.atBase(f.plan(9)), "echo shared "+leave, "")

		// With its path in it, a tree under Landlock is set up where the agent has been.
		f.settings.Setup = []string{`echo "[$TOKEN]" $(` + leftovers + `); pwd > path; echo "setup$TOKEN" ` + leave}
		f.settings.SetupSecrets = []string{"TOKEN"}
		plan := f.plan(1)
		f.prints(f.atBase(plan), `echo "[$TOKEN]"; echo agent | tee code `+leave, "[]")
		f.commit("main", sim.Files{"code": "newer"})
		plan = f.plan(1)
		f.prepare(plan, Want{SHA: f.commit("topic", sim.Files{"code": "agent"}), Reuse: true, SetUpAgain: true})
		const own = " setupmade-up setupmade-up setupmade-up"
		if mode == sandbox.Bubblewrap {
			f.setupPrinted("[made-up] base", "[made-up] newer"+own, "[] agent"+own)
		} else {
			f.setupPrinted("[made-up] base", "[made-up] base", "[made-up] newer", "[made-up] newer", "[] agent"+own)
		}

		foreign := another(plan, 2)
		foreign.Foreign = true
		f.prints(f.atBase(foreign), leftovers, "newer setup setup setup")
		equal(t, "what its setup saw", f.setups[0], "[] newer")
	}
}

func TestOnlyTheBaseWritesToTheSharedCache(t *testing.T) {
	t.Parallel()
	f := installing(t, sandbox.Bubblewrap)
	f.settings.Setup = []string{`echo setup >> "$GOCACHE"`}
	plan := f.plan(1)
	space, _ := f.prepare(plan, Want{SHA: f.commit("topic", sim.Files{"code": "agent"})})
	f.prints(space, `echo change >> "$GOCACHE"; cat "$GOCACHE"`, "setup\nchange")

	foreign := another(plan, 2)
	foreign.Foreign = true
	f.prints(f.atBase(foreign), `echo foreign >> "$GOCACHE"; cat "$GOCACHE"`, "setup\nforeign")
	f.prints(f.atBase(plan), `cat "$GOCACHE"`, map[bool]string{true: "setup", false: "setup\nchange"}[f.Sandbox.LayersCaches()])
}

func TestWhatWasBuiltFromADeletedFileDoesNotStay(t *testing.T) {
	t.Parallel()
	// A submodule counts as read even where times of access are not kept.
	f := newFixture(t, sandbox.Options{}, sim.Files{".gitignore": "built", "code": "1"})
	lib := f.github.AddRepo("acme/lib", sim.RepoOptions{Anonymous: true, Files: sim.Files{"a": "lib"}})
	f.commit("main", linking("../lib", lib.Head("main")))
	f.settings.Setup = []string{"test -e built || ls > built; xargs < built"}
	plan := f.plan(1)
	_, again := f.prepare(plan, Want{SHA: f.commit("topic", sim.Files{"lib": sim.Deleted})})
	equal(t, "from nothing", again.FromNothing, true)
	f.setupPrinted("built code lib", "built code")

	f.commit("main", sim.Files{"lib": sim.Deleted})
	f.ok(f.Prepared(t.Context(), f.plan(1)))
	f.setupPrinted("built code")
}

func TestANewTagRenewsThePreparedTree(t *testing.T) {
	t.Parallel()
	f := installing(t, sandbox.Bubblewrap)
	f.settings.Setup = []string{"git describe --tags"}
	f.repo.Tag("v1", "main")
	base := f.commit("main", sim.Files{"code": "newer"})
	f.ok(f.Prepared(t.Context(), f.plan(1)))
	f.commit("topic", sim.Files{"code": "elsewhere"})
	f.repo.Tag("unrelated", "topic")
	f.ok(f.Prepared(t.Context(), f.plan(2)))
	f.repo.Tag("v2", "main")
	f.ok(f.Prepared(t.Context(), f.plan(3)))
	f.setupPrinted("v1-1-g"+base[:7], "v2")
}

func TestATreeThatCannotBeCopiedIsSetUpOnceForACommit(t *testing.T) {
	t.Parallel()
	f := installing(t, sandbox.Landlock)
	f.settings.Setup = []string{"pwd > deps; cat package.json"}
	plan := f.plan(1)
	f.ok(f.Prepared(t.Context(), plan))
	f.prepare(plan, Want{SHA: f.commit("topic", sim.Files{"package.json": "2"})})
	f.setupPrinted("1", "2")
}
