package checks_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/atelier-works/factory/e2e/rig"
	"github.com/atelier-works/factory/internal/sim/github"
	"github.com/atelier-works/factory/internal/work"
)

func TestAnIgnoredFileDoesNotHelpACheck(t *testing.T) {
	t.Parallel()
	// The first check is green on the base, and the second red.
	const settings = "{setup: ['mkdir -p deps; touch deps/a'], checks: [sh run, sh web/lib/greet.sh], proof: false}"
	const addTest = "echo 'sh web/lib/greet.sh' > tests/web.sh; "
	j, it := implement(t, project(settings, github.Files{".gitignore": "lib/\ndeps/\n"}),
		addTest+"mkdir -p web/lib; echo true > web/lib/greet.sh; git add -f web; touch deps/b",
		"rm tests/web.sh; "+addShout, addTest+"echo '!web/lib/' >> .gitignore")
	rig.Contains(t, "with the green check broken", j.round(2, 3), "This check failed")
	rig.Lacks(t, "with only the red check failing", j.round(3, 3), "This check failed")
	for _, prompt := range []string{j.round(2, 3), j.round(3, 3)} {
		_, ignored, _ := strings.Cut(prompt, "ignored by git")
		rig.Contains(t, "the files that are said to be ignored", ignored, "web/lib/greet.sh", "deps/b")
	}
	rig.Equal(t, "the pushed file", j.PushedFile("web/lib/greet.sh"), "true\n")
	rig.Equal(t, "the verdict", it.Verdict.Result, work.CheckPassed)
}

func TestARedTestOnTheBaseExcusesOnlyItself(t *testing.T) {
	t.Parallel()
	const undo = "git checkout main -- .; "
	w := prepare(t, project("checks: [sh run]", github.Files{"tests/old.sh": "false\n"}),
		`echo 'greet() {' > greet.sh`, undo+"rm tests/greets.sh", undo+`echo 'greet() { echo bye; }' > greet.sh`,
		undo+addShout+"; echo true > tests/shouts.sh", addShoutTest)
	w.Config.Implement.MaxRounds = 3
	j := label(w.Serve())
	ref := w.Ref(j.issue.Number)
	j.awaitBaseline()
	rig.Contains(t, "what the approver reads", j.Run("show", ref), "before any change", "`sh run` fails 1 test: `tests/old.sh`")

	rig.Contains(t, "the cause", j.approve(work.NeedsHuman).ReasonMessage, "`sh run` fails 1 test: `tests/greets.sh`")
	rig.Contains(t, "the command line", j.Run("show", ref), "Failing: tests/greets.sh", "[exit status 1]")
	rig.Equal(t, "branches", fmt.Sprint(w.Repo.Branches()), "[main]")
	j.Run("retry", ref)
	it := j.Await(j.issue.Number, work.PROpen)

	_, red, _ := strings.Cut(j.round(1, 5), "already fail without your change")
	rig.Contains(t, "what is said beforehand", red, "tests/old.sh")
	rig.Contains(t, "after a syntax error", j.round(2, 5), "This check failed", "no longer do", "Syntax error")
	rig.Contains(t, "after a deleted test", j.round(3, 5), "no longer do")
	_, broken, _ := strings.Cut(j.round(4, 5), "The tests that fail:")
	rig.Contains(t, "after a broken test", broken, "not ok 1 - tests/greets.sh")
	rig.Lacks(t, "the prompt", j.round(4, 5), "[31m", "U+001B")
	rig.Contains(t, "after a test that shows nothing", j.round(5, 5), "no test shows what you changed", "tests/shouts.sh")
	rig.Equal(t, "the verdict", fmt.Sprint(it.Verdict.Result, " ", it.Verdict.Proof.Result), "passed proven")
	rig.Contains(t, "the description", j.description(), it.Verdict.SHA, "apart from 1 test that fails on the base commit too: `tests/old.sh`",
		"The tests are proven", "`sh run` fails 1 test: `tests/shouts.sh`")
	rig.Equal(t, "the commit of the verdict", it.Verdict.SHA, w.Repo.Pulls()[0].State().HeadSHA)
}

func TestOutputThatDiffersIsShownOnce(t *testing.T) {
	t.Parallel()
	w := prepare(t, project("checks: ['date +%T; ls *.sh; false']", nil), "touch extra.sh")
	w.Config.Implement.MaxRounds = 1
	j := label(w.Serve())
	it := j.approve(work.PROpen)
	rig.Contains(t, "the second round", j.round(2, 2), "fails with and without your change", "extra.sh")
	rig.Equal(t, "the verdict", fmt.Sprint(it.Verdict.Result, " ", it.Verdict.Checks[0].Obstacle.Code), "unverified red_on_base")
	rig.Lacks(t, "the description", j.description(), "✅")
	rig.Contains(t, "the description", j.description(), "fails differently with the change", "+ extra.sh")
	rig.Contains(t, "the command line", j.Run("show", w.Ref(j.issue.Number)), "+ extra.sh")
}

func TestARegistryThatGoesDownIsNotTheAgentsFault(t *testing.T) {
	t.Parallel()
	var down atomic.Bool
	registry := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		if down.Load() {
			w.WriteHeader(http.StatusServiceUnavailable)
		}
	}))
	defer registry.Close()
	w := rig.New(t, rig.Options{Repo: project(fmt.Sprintf("checks: ['curl -fsS %s && sh run']", registry.URL), nil)})
	w.Config.Sandbox.AllowHosts = []string{registry.Listener.Addr().String()}
	j := label(w.Serve())
	rig.Equal(t, "on the base", j.awaitBaseline().Baseline.Result, work.CheckPassed)
	down.Store(true)
	it := j.approve(work.PROpen)
	rig.Equal(t, "the verdict", it.Verdict.Result, work.CheckUnverified)
	rig.Equal(t, "the draft and the rounds", rig.Outcomes(it), "done done")
}

func TestANewDependencyWaitsForItsRegistry(t *testing.T) {
	t.Parallel()
	var failures atomic.Int32
	registry := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		if failures.Add(-1) >= 0 {
			w.WriteHeader(http.StatusServiceUnavailable)
		}
	}))
	defer registry.Close()
	w := prepare(t, project(fmt.Sprintf("{setup: ['curl -fsS %s/pad'], checks: [sh run]}", registry.URL), nil), "echo {} > package.json")
	w.Config.Sandbox.Mirrors.NPM.URL = registry.URL
	j := label(w.Serve())
	j.awaitBaseline()
	failures.Store(1)
	rig.Equal(t, "the verdict", j.approve(work.PROpen).Verdict.Result, work.CheckPassed)
	rig.Equal(t, "runs of setup that failed", w.Count("check_results WHERE purpose = 'setup' AND NOT passed"), 1)
	j.round(1, 1)
}

func TestWhatACheckTidiesJoinsTheCommit(t *testing.T) {
	t.Parallel()
	const tidy = `sed -i 's/ *$//' greet.sh; echo > report.txt`
	for name, check := range map[string]string{"exit 0": tidy, "exit 1": "cp greet.sh /tmp/before; " + tidy + "; cmp greet.sh /tmp/before"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			j, it := implement(t, project("checks: [sh tidy, sh run]", github.Files{"tidy": check}), `echo '# untidy  ' >> greet.sh`)
			j.round(1, 1)
			rig.Equal(t, "the pushed file", j.PushedFile("greet.sh"), "greet() { echo hello; }\n# untidy\n")
			rig.Equal(t, "what the check left", j.PushedFile("report.txt"), "")
			rig.Equal(t, "the commit of the verdict", it.Verdict.SHA, j.Repo.Pulls()[0].State().HeadSHA)
			rig.Contains(t, "the description", j.description(), "`sh tidy` passed", "The checks rewrote `greet.sh`")
		})
	}
}

func TestARewriteIsInspected(t *testing.T) {
	t.Parallel()
	j, it := implement(t, project("checks: ['ln -sf /etc/passwd notes.txt', 'test ! -L notes.txt || test -f old']", github.Files{"notes.txt": "notes\n", "old": ""}), "rm old")
	rig.Equal(t, "the pushed file", j.PushedFile("notes.txt"), "notes\n")
	rig.Equal(t, "the verdict", it.Verdict.Result, work.CheckPassed)
	rig.Contains(t, "the description", j.description(), "that was not committed", "symlink")
}
