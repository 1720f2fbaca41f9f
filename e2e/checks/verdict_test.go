package checks_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/atelier-works/factory/e2e/rig"
	"github.com/atelier-works/factory/internal/config"
	"github.com/atelier-works/factory/internal/sim/github"
	"github.com/atelier-works/factory/internal/work"
)

func TestAnIgnoredFileDoesNotHelpACheck(t *testing.T) {
	t.Parallel()
	for name, check := range map[string]string{"green on the base": "sh run", "red on the base": "sh web/lib/greet.sh"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			j, it := implement(t, project("checks: ["+check+"]\nproof: false", github.Files{".gitignore": "lib/\n"}),
				`mkdir -p web/lib; echo true > web/lib/greet.sh; echo 'sh web/lib/greet.sh' > tests/web.sh; git add -f web`,
				`echo '!web/lib/' >> .gitignore`)
			_, ignored, _ := strings.Cut(j.round(2, 2), "ignored by git")
			rig.Contains(t, "the files that are said to be ignored", ignored, "web/lib/greet.sh")
			rig.Equal(t, "the pushed file", j.PushedFile("web/lib/greet.sh"), "true\n")
			rig.Equal(t, "the verdict", it.Verdict.Result, work.CheckPassed)
		})
	}
}

func TestARedTestOnTheBaseExcusesOnlyItself(t *testing.T) {
	t.Parallel()
	w := prepare(t, project("checks: [sh run]", github.Files{"tests/old.sh": "false\n"}),
		`echo 'greet() { echo bye; }' > greet.sh`, `echo 'greet() {' > greet.sh`, `git checkout main -- .; rm tests/greets.sh`,
		"git checkout main -- .; "+addShout+"; "+addShoutTest)
	j := label(w.Serve())
	j.awaitBaseline()
	rig.Contains(t, "what the approver reads", j.Run("show", w.Ref(j.issue.Number)), "before any change", "`sh run` fails 1 test: `tests/old.sh`")
	it := j.approve(work.PROpen)

	_, red, _ := strings.Cut(j.round(1, 4), "already fail without your change")
	rig.Contains(t, "what is said beforehand", red, "tests/old.sh")
	_, broken, _ := strings.Cut(j.round(2, 4), "The tests that fail:")
	rig.Contains(t, "after a broken test", broken, "not ok 1 - tests/greets.sh")
	rig.Lacks(t, "the prompt", j.round(2, 4), "[31m", "U+001B")
	rig.Contains(t, "after a syntax error", j.round(3, 4), "This check failed", "no longer do", "Syntax error")
	rig.Contains(t, "after a deleted test", j.round(4, 4), "no longer do")
	rig.Equal(t, "the verdict", fmt.Sprint(it.Verdict.Result, " ", it.Verdict.Proof.Result), "passed proven")
	rig.Contains(t, "the description", j.description(), it.Verdict.SHA, "apart from 1 test that fails on the base commit too: `tests/old.sh`",
		"The tests are proven", "`sh run` fails 1 test: `tests/shouts.sh`")
	rig.Equal(t, "the commit of the verdict", it.Verdict.SHA, w.Repo.Pulls()[0].State().HeadSHA)
}

func TestABrokenChangeIsNeverPushed(t *testing.T) {
	t.Parallel()
	w := prepare(t, project("checks: [sh run]", github.Files{"tests/old.sh": "false\n"}), `echo 'greet() { echo bye; }' > greet.sh`)
	j := label(w.Serve())
	it := j.approve(work.NeedsHuman)
	rig.Contains(t, "the cause", it.ReasonMessage, "`sh run` fails 1 test: `tests/greets.sh`")
	rig.Contains(t, "the command line", j.Run("show", w.Ref(j.issue.Number)), "Failing: tests/greets.sh", "[exit status 1]")
	rig.Equal(t, "branches", fmt.Sprint(w.Repo.Branches()), "[main]")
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

func TestAnOldFailureThatChangesIsShownOnce(t *testing.T) {
	t.Parallel()
	const report = `printf 'not ok 1 - old\n# got %s\n1..1\n' "$(cat answer)"; exit 1`
	j, it := implement(t, project("checks: [sh report]", github.Files{"report": report, "answer": "bad"}), "echo worse > answer")
	rig.Contains(t, "the second round", j.round(2, 2), "fails with and without your change", "+ # got worse")
	rig.Equal(t, "the verdict", it.Verdict.Result, work.CheckPassed)
	rig.Contains(t, "the description", j.description(), "1 of them fails differently: `old`", "+ # got worse", "after its failing tests was not run")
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
	w := prepare(t, project(fmt.Sprintf("checks: ['curl -fsS %s && sh run']", registry.URL), nil), addShout)
	w.Config.Sandbox.AllowHosts = []string{registry.Listener.Addr().String()}
	j := label(w.Serve())
	rig.Equal(t, "on the base", j.awaitBaseline().Baseline.Result, work.CheckPassed)
	down.Store(true)
	rig.Equal(t, "the verdict", j.approve(work.PROpen).Verdict.Result, work.CheckUnverified)
	j.round(1, 1)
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

func TestReportsNameTheTests(t *testing.T) {
	t.Parallel()
	const report = `failure() { test -e "$1" && echo '<failure message="it is there"/>'; }
test -e cut && { echo '<testsuite><testcase name=' > out/junit.xml; exit 1; }
echo "<testsuite name='s'><testcase name='old'>$(failure run)</testcase><testcase name='new'>$(failure wrong)</testcase></testsuite>" > out/junit.xml
exit 1`
	j, it := implement(t, project("checks: ['mkdir -p out; sh report']\ntest_reports: [out/]", github.Files{"report": report}),
		"touch wrong", "rm wrong; touch cut", "rm cut; touch right")
	_, failing, _ := strings.Cut(j.round(2, 3), "The tests that fail:")
	rig.Contains(t, "after a new failure", failing, "new", "it is there")
	rig.Contains(t, "after a malformed report", j.round(3, 3), "The test report `out/junit.xml` was not read")
	rig.Equal(t, "the verdict", fmt.Sprint(it.Verdict.Result, " ", it.Verdict.Checks[0].OldFailures.Count), "passed 1")
}

func TestADependencyIsInstalledBeforeTheChecks(t *testing.T) {
	t.Parallel()
	const settings = "setup: [sh install]\nchecks: ['for d in $(cat needs); do test -f deps/$d || exit 1; done']"
	files := github.Files{
		".gitignore": "deps/", "package.json": "a\n", "needs": "a\n",
		"install": `mkdir -p deps; for d in $(cat package.json); do test $d != unknown || { echo no package $d; exit 1; }; touch deps/$d; done`,
	}
	j, it := implement(t, project(settings, files),
		"echo b >> needs; touch deps/b", "echo unknown >> package.json", "printf 'a\\nb\\n' > package.json")
	rig.Contains(t, "after installing by hand", j.round(2, 3), "This check failed", "deps/b")
	rig.Contains(t, "after breaking the manifest", j.round(3, 3), "setup works without your change and fails with it", "no package unknown")
	rig.Equal(t, "the verdict", it.Verdict.Result, work.CheckPassed)
}

func TestASetupThatNeedsItsSecretsLeavesANewDependencyUnverified(t *testing.T) {
	t.Parallel()
	w := prepare(t, project(`{setup: ['rm -rf deps; test -n "$REGISTRY_KEY" && mkdir deps'], checks: [test -d deps]}`, nil), "echo {} > package.json")
	w.Env["REGISTRY_KEY"] = "made-up-registry-key"
	w.Config.PerRepo = map[string]config.RepoOverrides{rig.RepoName: {SetupSecrets: []string{"REGISTRY_KEY"}}}
	verdict := label(w.Serve()).approve(work.PROpen).Verdict
	rig.Equal(t, "the verdict", fmt.Sprint(verdict.Result, " ", verdict.Checks[0].Obstacle.Code), "unverified setup_not_repeated")
}

func TestProof(t *testing.T) {
	t.Parallel()
	const idle = addShout + "; echo true > tests/shouts.sh"
	t.Run("a test that shows nothing goes back once", func(t *testing.T) {
		t.Parallel()
		j, it := implement(t, project("checks: [sh run]", nil), idle, "true")
		rig.Contains(t, "the second round", j.round(2, 2), "no test shows what you changed", "tests/shouts.sh")
		rig.Equal(t, "the proof", it.Verdict.Proof.Result, work.NotProven)
		rig.Contains(t, "the description", j.description(), "The tests are not proven", "✅ `sh run` passed")
	})
	t.Run("and can be mended", func(t *testing.T) {
		t.Parallel()
		_, it := implement(t, project("checks: [sh run]", nil), idle, addShoutTest)
		rig.Equal(t, "the proof", it.Verdict.Proof.Result, work.Proven)
	})
	t.Run("test_paths", func(t *testing.T) {
		t.Parallel()
		_, it := implement(t, project("checks: ['. ./greet.sh; . ./examples']\ntest_paths: [examples]", github.Files{"examples": "greet\n"}),
			addShout+"; echo shout >> examples")
		rig.Equal(t, "the proof", it.Verdict.Proof.Result, work.Proven)
	})
}
