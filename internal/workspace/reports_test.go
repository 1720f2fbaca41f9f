package workspace

import (
	"strings"
	"testing"

	"github.com/atelier-works/factory/internal/gitwt"
	"github.com/atelier-works/factory/internal/sandbox"
	sim "github.com/atelier-works/factory/internal/sim/github"
)

func TestNewTestReportsJoinNoCommit(t *testing.T) {
	t.Parallel()
	f := newFixture(t, sandbox.Options{}, sim.Files{"out/README": "tracked"})
	f.settings.TestReports = []string{"junit.xml", "out/"}
	merged, plan := f.commit("topic", sim.Files{"out/theirs": ""}), f.plan(1)
	space := f.atBase(plan)
	f.prints(space, "touch junit.xml out/a.xml out/a.log out/theirs pom.xml; echo edited > out/README", "")
	for want, parents := range map[string][]string{"out/README pom.xml": {plan.Base}, "out/README out/theirs pom.xml": {plan.Base, merged}} {
		made, err := space.Commit(t.Context(), gitwt.CommitOptions{Parents: parents, Message: "Change", Name: "factory", Email: "factory@localhost"})
		f.ok(err)
		changed, err := space.Mirror().Changed(t.Context(), plan.Base, made.SHA)
		f.ok(err)
		equal(t, "the commit's files", strings.Join(changed, " "), want)
	}
}

func TestAFailureInBothReportAndOutputIsGivenOnce(t *testing.T) {
	t.Parallel()
	f := newFixture(t, sandbox.Options{}, sim.Files{"r": `<testsuite><testcase name="adds"><failure message="AssertionError: got 3"/></testcase></testsuite>`})
	f.settings.TestReports = []string{"junit.xml"}
	outcome := f.run(f.atBase(f.plan(1)), "echo '  AssertionError: got 3'; echo 'coverage is too low'; cp r junit.xml; false")
	equal(t, "the excerpt", outcome.Excerpt, "FAIL: adds\nAssertionError: got 3\ncoverage is too low")
}

func TestAReportOutweighsScrapsOfTAPButNoCrash(t *testing.T) {
	t.Parallel()
	f := newFixture(t, sandbox.Options{}, sim.Files{"r": `<testsuite><testcase name="adds"><failure/></testcase></testsuite>`})
	f.settings.TestReports = []string{"junit.xml"}
	space := f.atBase(f.plan(1))
	for line, stopped := range map[string]bool{"ok 1 - a": false, "not ok 1 - a": true, "Bail out!": true} {
		equal(t, "stopped after "+line, f.run(space, "echo TAP version 13; echo '"+line+"'; cp r junit.xml; false").Tests.Stopped, stopped)
	}
}
