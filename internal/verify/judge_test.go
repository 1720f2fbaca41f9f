package verify

import (
	"strings"
	"testing"
	"time"

	"github.com/atelier-works/factory/internal/post"
	"github.com/atelier-works/factory/internal/secret"
	"github.com/atelier-works/factory/internal/testrun"
	"github.com/atelier-works/factory/internal/work"
	"github.com/atelier-works/factory/internal/workspace"
)

const (
	green   = "ok  \tshop\t0.1s\n"
	red     = "--- FAIL: TestOld (0.00s)\n    a_test.go:4: no home\nFAIL\nFAIL\tshop\t0.1s\n"
	unbuilt = "./a_test.go:3:1: undefined: Empty\nFAIL\tshop [build failed]\n"
)

// ran is a trial of one check, which fails unless it prints green.
func ran(command, output string) trial {
	outcome := workspace.Outcome{Command: command, Output: testrun.Read(output, nil)}
	if output != green {
		outcome.ExitCode = 1
	}
	return trial{outcomes: []workspace.Outcome{outcome}}
}

func TestWhatIsSaidOfACheckThatFailsOnTheBaseToo(t *testing.T) {
	const goTest, cutShort = "go test ./...", "after its failing tests was not run"
	for name, c := range map[string]struct {
		command, base, now string
		want               work.Judgement
		says, lacks        string
	}{
		"a lone runner":    {goTest, red, strings.ReplaceAll(red, ":4:", ":9:"), work.CheckPassed, "✅", "differently"},
		"a script":         {"make check", red, red, work.CheckPassed, cutShort, "✅"},
		"a chain":          {goTest + " && lint", red, red, work.CheckPassed, "each side of `&&`", "JUnit"},
		"scraps of TAP":    {"vitest", "TAP version 13\nok 1 a\n", "TAP version 13\nok 1 a\n", work.CheckUnverified, "JUnit", "stops"},
		"another message":  {goTest, red, strings.ReplaceAll(red, "no home", "no user"), work.CheckPassed, "1 of them fails differently: `shop.TestOld`", "✅"},
		"a compiler error": {goTest, red, unbuilt, work.CheckFailed, "cannot build or load `shop [build failed]`", "no longer runs"},
		"a lost package":   {goTest, red + "ok  \tcart\t0.1s\n", red, work.CheckFailed, "no longer runs `cart.*`", cutShort},
		"other output":     {"lint", strings.Repeat("old\n", 99), "new\n", work.CheckUnverified, "- old\n- …\n+ new", "&&"},
		"the same output":  {"lint && test", "old\n", "old\n", work.CheckUnverified, "since `&&` stops", "differently"},
		"green tests":      {"test && lint", green + "bad\n", green + "bad\n", work.CheckUnverified, "a check of its own", "JUnit"},
		"an early stop":    {goTest, unbuilt, unbuilt, work.CheckUnverified, "stops before all its tests", "JUnit"},
	} {
		verdict := verdictOf(ran(c.command, c.base), ran(c.command, c.now))
		if text := post.Checks(verdict); verdict.Result != c.want || !strings.Contains(text, c.says) || strings.Contains(text, c.lacks) {
			t.Errorf("%s is %s:\n%s", name, verdict.Result, text)
		}
	}
}

func TestAnOldFailureThatChangesPassesAndIsShown(t *testing.T) {
	verdict := verdictOf(ran("sh report", "not ok 1 - old\n# got bad\n1..1\n"), ran("sh report", "not ok 1 - old\n# got worse\n1..1\n"))
	for _, want := range []string{"1 of them fails differently: `old`", "+ # got worse", "after its failing tests was not run"} {
		if text := post.Checks(verdict); verdict.Result != work.CheckPassed || !strings.Contains(text, want) {
			t.Errorf("it is %s, and should say %q:\n%s", verdict.Result, want, text)
		}
	}
}

func TestATestThatShowsNothingIsSaidBesideTheCheckThatPassed(t *testing.T) {
	passing, description := ran("go test", green), work.Description{Issue: 1}
	verdict := verdictOf(trial{}, passing)
	verdict.SHA, verdict.Proof = "0123abc", proofOf(passing, passing, verdict)
	description.RecordVerdict(verdict)
	text := post.New(nil, new(secret.Masker)).Description(work.Item{Kind: work.Issue}, description)
	if verdict.Proof.Result != work.NotProven || !strings.Contains(text, "The tests are not proven") || !strings.Contains(text, "✅ `go test` passed") {
		t.Errorf("the proof is %s:\n%s", verdict.Proof.Result, text)
	}
}

func TestNothingPassesInAnIncompleteClone(t *testing.T) {
	for code, want := range map[string]work.Judgement{
		"submodule_left_out": work.CheckUnverified, "lfs_not_fetched": work.CheckUnverified, "lfs_left_out": work.CheckPassed,
	} {
		now := ran("go test", green)
		now.leftOut = []work.Reason{{Code: code}}
		if got := verdictOf(trial{}, now).Result; got != want {
			t.Errorf("with %s the verdict is %s", code, got)
		}
	}
}

func TestProofSaysWhenTheTestsOnlyFailedToBuild(t *testing.T) {
	whole := verdictOf(trial{}, ran("go test", green))
	for output, want := range map[string]string{unbuilt: "proven only in that they fail to build", red: "proven. With", red + "FAIL\tcart [build failed]\n": "proven. With"} {
		if proof := proofOf(ran("go test", green), ran("go test", output), whole); proof.Result != work.Proven || !strings.Contains(proof.Sentence(), want) {
			t.Errorf("after %q: %s", output, proof.Sentence())
		}
	}
}

func TestSetupIsNotToldToInstallItsOwnProgram(t *testing.T) {
	outcome := ran("pnpm install", "sh: 1: pnpm: not found\n").outcomes[0]
	outcome.Purpose = workspace.Setup
	if got := obstacleOf(outcome).Next; got != "Install `pnpm` on factory's PATH, or correct `setup`." {
		t.Errorf("the remedy is %q", got)
	}
}

func TestACheckThatMetALimit(t *testing.T) {
	stopped := func(output string) trial {
		t := ran("go test", output)
		t.outcomes[0].ExitCode, t.outcomes[0].Exceeded = 137, &work.Excess{Resource: work.Memory, Limit: 2 << 30, Configured: true}
		return t
	}
	const limit = "more than 2.0 GiB of memory, which is sandbox.limits.memory"
	for name, c := range map[string]struct {
		base, now trial
		want      work.Judgement
	}{
		"with the change":           {ran("go test", green), stopped(green), work.CheckFailed},
		"after the old failures":    {ran("go test", red), stopped(red), work.CheckFailed},
		"on both":                   {stopped(red), stopped(red), work.CheckUnverified},
		"on the base, which is red": {stopped(red), ran("go test", red), work.CheckUnverified},
	} {
		if verdict := verdictOf(c.base, c.now); verdict.Result != c.want || !strings.Contains(post.Checks(verdict), limit) {
			t.Errorf("%s it is %s:\n%s", name, verdict.Result, post.Checks(verdict))
		}
	}
	if base := JudgeBase(stopped(red).outcomes[0]); base.Result != work.CheckUnverified || !strings.Contains(base.Sentence(), "raise `sandbox.limits.memory`") {
		t.Errorf("on the base it is %s: %s", base.Result, base.Sentence())
	}
	if stands := usableSince(time.Now()); stands(stopped(red)) || !stands(ran("go test", red)) {
		t.Error("an earlier trial is to be remembered only if it met no limit")
	}
	if proof := proofOf(ran("go test", green), stopped(red), verdictOf(trial{}, ran("go test", green))); proof.Result != work.NotAttempted {
		t.Errorf("it counts as proof: %s", proof.Sentence())
	}
}

func TestAMirrorsFaultIsNotTheChanges(t *testing.T) {
	fault := work.Reason{Code: "mirror_refused", Message: "The go mirror refuses the token."}
	for output, want := range map[string]work.Judgement{"go: 403\n": work.CheckUnverified, unbuilt: work.CheckUnverified, red: work.CheckFailed} {
		now := ran("go test ./...", output)
		now.outcomes[0].MirrorFault = fault
		verdict := verdictOf(ran("go test ./...", green), now)
		if verdict.Result != want || strings.Contains(post.Checks(verdict), fault.Message) != (want == work.CheckUnverified) {
			t.Errorf("%q is %s:\n%s", output, verdict.Result, post.Checks(verdict))
		}
	}
}
