package release_test

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/atelier-works/factory/e2e/rig"
)

// retiredSteps are released steps that are no longer run, each with the reason
// why a run that has stored it still ends well. Write a name as the lists do, such as "edit-%d".
var retiredSteps = []struct{ name, reason string }{
	{"base-check-%d", "It served only the next verdict, and a run that lacks that verdict checks its commit again."},
}

// retiredFlows are released flows whose runs now end at once, each with the reason why nothing is lost.
var retiredFlows = map[string]string{
	"approval-commands": "It only read comments, and a migration has those read again.",
}

// Each list in testdata holds what a release shows to the outside and what it
// stores. A build may have more, but never less, and a list is never changed.
// To add one for a new release, run this test with NEW_SURFACE=name.
func TestTheReleasedSurfaceIsKept(t *testing.T) {
	t.Parallel()
	now, code := surface{}, loadProduct(t)
	now.addCommands()
	now.addOutputs(code)
	now.addEnvironment(code)
	now.addConfig()
	now.addAPI(rig.New(t, rig.Options{}).Serve())
	now.addRoutes(code)
	now.addSignals(code)
	now.addFlows(code)
	now.addChecksums("migrations/*.sql")
	now.addChecksums("e2e/release/testdata/*.backup")

	if name := os.Getenv("NEW_SURFACE"); name != "" {
		now.record(t, filepath.Join("testdata", name+".surface"))
	}
	lists := rig.Must(filepath.Glob("testdata/*.surface"))
	if len(lists) == 0 {
		t.Fatal("there is no list")
	}
	for _, list := range lists {
		lost := slices.DeleteFunc(strings.Split(strings.TrimSpace(read(list)), "\n"), func(fact string) bool { return now[fact] || retired(fact) })
		if len(lost) > 0 {
			t.Errorf("this build lacks these lines of %s. Restore them, or, if the code has only moved, "+
				"show surface_facts_test.go where it is now. Do not edit the list.\n%s", list, strings.Join(lost, "\n"))
		}
	}
}

// retired reports whether a fact is about a retired step, also behind a prefix such as "again-%d-".
func retired(fact string) bool {
	words := strings.Fields(fact) // step FLOW NAME ...
	if (words[0] == "step" || words[0] == "flow") && len(words) > 2 && retiredFlows[words[1]] != "" {
		return true
	}
	for _, step := range retiredSteps {
		if words[0] == "step" && (words[2] == step.name || strings.HasSuffix(words[2], "%d-"+step.name)) {
			return true
		}
	}
	return false
}

// surface is a set of facts. None names a Go package or type, so that both are free to change.
type surface map[string]bool

func (s surface) add(words ...string) { s[strings.Join(words, " ")] = true }

func (s surface) record(t *testing.T, path string) {
	t.Helper()
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if err != nil {
		t.Fatalf("a list is never rewritten, so it needs a new name: %v", err)
	}
	defer file.Close()
	rig.Must(fmt.Fprintln(file, strings.Join(slices.Sorted(maps.Keys(s)), "\n")))
}
