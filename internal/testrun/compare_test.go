package testrun

import (
	"fmt"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"
)

func fixture(tb testing.TB, name string) string {
	tb.Helper()
	text, err := os.ReadFile("testdata/" + name)
	if err != nil {
		tb.Fatal(err)
	}
	return string(text)
}

func outputOf(text string) Output { return Read(text, nil) }

func TestRealToolsNameTheirFailures(t *testing.T) {
	goFailures := []string{
		"shop/broken [build failed]", "shop/calc.TestDivide", "shop/calc.TestDivide/by_zero", "shop/cart.TestTotal",
		"shop/exits [exited early]", "shop/exits.TestOld", "shop/panics [panicked]", "shop/panics.TestOld",
		"shop/setup [setup failed]", "shop/slow [timed out]", "shop/slow.TestOld", "shop/vetted [build failed]",
	}
	goMessages := []string{"undefined: missing", "got 0, want an error", "got 3, want 4", "entry in nil map", "test timed out", "wrong type string"}
	for file, want := range map[string]struct {
		failed, messages []string
		passed, opening  string
		stopped          bool
	}{
		"go-plain.txt":   {goFailures, goMessages, "shop/fine", "# shop/setup", true},
		"go-verbose.txt": {goFailures, goMessages, "shop/calc.TestDivide/by_one", "# shop/setup", true},
		"go-json.txt":    {goFailures, goMessages, "shop/fine.TestAdd", "# shop/setup", true},
		"node.txt":       {[]string{"cart", "cart > totals # 1", "…/b.test.js"}, []string{"3 == 4", "SyntaxError"}, "cart > empty > adds", "    not ok 2", true},
		"tape.txt":       {[]string{"add > should be strictly equal (2)"}, []string{"expected: 2"}, "divide > should be strictly equal", "not ok 2", false},
		"mocha.txt":      {[]string{"cart totals"}, []string{"got 3"}, "cart adds", "not ok 2", false},
		"vitest.txt":     {[]string{"v.spec.mjs", "v.spec.mjs > cart", "v.spec.mjs > cart > totals"}, []string{"expected 3 to be 4"}, "v.spec.mjs > cart > adds", "not ok 1", false},
		"cargo.txt":      {[]string{"shop src/lib.rs > divides"}, []string{"left: 1"}, "shop Doc-tests > src/lib.rs - one", "test divides ... FAILED", false},
	} {
		t.Run(file, func(t *testing.T) {
			got := outputOf(fixture(t, file))
			if !slices.Equal(got.Tests.Failed(), want.failed) || got.Tests.Results[want.passed].Passes != 1 || got.Tests.Stopped != want.stopped || got.Tests.Incomplete {
				t.Errorf("failed: %q\nall: %+v", got.Tests.Failed(), got.Tests)
			}
			for _, message := range want.messages {
				if !strings.Contains(got.Excerpt, message) || !strings.HasPrefix(got.Excerpt, want.opening) {
					t.Fatalf("the excerpt should open with %q and hold %q:\n%s", want.opening, message, got.Excerpt)
				}
			}
		})
	}
}

func TestCompare(t *testing.T) {
	const (
		old      = "--- FAIL: TestOld (0.00s)\n"
		calcEnd  = "FAIL\nFAIL\tshop/calc\t0.1s\n"
		calc     = old + calcEnd
		cartOK   = "ok  \tshop/cart\t0.1s\n"
		cartRed  = old + "FAIL\nFAIL\tshop/cart\t0.1s\n"
		verbose  = "=== RUN   TestOld\n" + old
		unbuilt  = "FAIL\tshop/cart [build failed]\n"
		panicked = old + "panic: boom\nFAIL\tshop/calc\t0.1s\n"
		tap      = "1..2\nok 1 adds\nnot ok 2 divides\n"
	)
	cargo := fixture(t, "cargo.txt")
	cargoHalted, _, _ := strings.Cut(cargo, "     Running tests/api.rs")
	for _, c := range []struct {
		name, base, change string
		comparable         bool
		newly, gone        string
	}{
		{"the same failure", calc + cartOK, calc + "ok  \tshop/cart\t(cached)\nFAIL\n", true, "", ""},
		{"the same name in another package", calc + cartOK, calc + cartRed, true, "shop/cart.TestOld", ""},
		{"a syntax error beside an old failure", calc + cartOK, calc + unbuilt, true, "shop/cart [build failed]", "shop/cart.*"},
		{"an old failure that now panics", calc, panicked, true, "shop/calc [panicked]", "shop/calc.*"},
		{"an exit in mid-line", calc, old + "byeFAIL\tshop/calc\t0.1s\n", true, "shop/calc [exited early]", "shop/calc.*"},
		{"a failure after the tests", calc + cartOK, calc + "PASS\nFAIL\tshop/cart\t0.1s\n", true, "shop/cart [exited early]", "shop/cart.*"},
		{"a panic on both sides hides tests", panicked, panicked, false, "", ""},
		{"so does a package that never builds", calc + unbuilt, calc + unbuilt, false, "", ""},
		{"a package that builds again", calc + unbuilt, calc + cartOK, true, "", ""},
		{"a mended test", calc + cartRed, calc + cartOK, true, "", ""},
		{"a package without its tests", calc + cartRed, calc + "?   \tshop/cart\t[no test files]\n", true, "", "shop/cart.*,shop/cart.TestOld"},
		{"a package that runs none", calc + cartOK, calc + "ok  \tshop/cart\t0.1s [no tests to run]\n", true, "", "shop/cart.*"},
		{"a deleted red test", verbose + "--- FAIL: TestB (0.00s)\n" + calcEnd, verbose + calcEnd, true, "", "shop/calc.TestB"},
		{"a skipped test", verbose + "--- PASS: TestB (0.00s)\n" + calcEnd, verbose + "--- SKIP: TestB (0.00s)\n" + calcEnd, true, "", "shop/calc.TestB"},
		{"a second run that was killed", calc, calc + "=== RUN   TestB\n", true, "go test [exited early]", ""},
		{"no test explains the failure", calc, "ok  \tshop/calc\t0.1s\nlint: bad\n", false, "", ""},
		{"the base names no failure", cartOK, cartRed, false, "shop/cart.TestOld", ""},
		{"no tests at all", tap, "sh: 1: bats: not found\n", true, "", "adds,divides"},
		{"shifted numbers", tap, "1..3\nok 1 new\nok 2 adds\nnot ok 3 divides\n", true, "", ""},
		{"no descriptions", "1..2\nok\nnot ok\n", "1..2\nnot ok 1\nnot ok 2\n", true, "test 1", ""},
		{"repeated names that swap", "1..2\nok 1 x\nnot ok 2 x\n", "1..2\nnot ok 1 x\nok 2 x\n", true, "x", ""},
		{"SKIP", tap, "1..2\nok 1 adds # skip slow\nnot ok 2 divides\n", true, "", "adds"},
		{"TODO", tap, "1..2\nnot ok 1 adds # TODO\nnot ok 2 divides\n", true, "", "adds"},
		{"a short plan", tap, "1..3\nok 1 adds\nnot ok 2 divides\n", true, "TAP [fewer tests than planned]", ""},
		{"bailing out", tap, tap + "Bail out! no database\n", true, "TAP [bailed out]", ""},
		{"no plan", tap, "ok 1 adds\nnot ok 2 divides\n", false, "", ""},
		{"a second stream that dies at once", tap, tap + "TAP version 14\n", false, "", ""},
		{"several streams", tap + "ok 1 b\n1..1\n1..0 # SKIP\n", tap + "ok 1 b\n1..1\n", true, "", ""},
		{"results quoted in diagnostics", tap, tap + "  ---\n  got: |\n    not ok 9 x\n  ...\n", true, "", ""},
		{"another directory", "not ok 1 - /a/b/x.sh\n1..1\n", "not ok 1 - /c/d/e/x.sh\n1..1\n", true, "", ""},
		{"a stray ok is not TAP", calc + "ok 3 files\n", calc + "ok 4 files\n", true, "", ""},
		{"cargo, with a moved doctest", cargo, strings.ReplaceAll(cargo, "(line 1)", "(line 7)"), true, "", ""},
		{"cargo, stopping at the first target", cargoHalted, cargoHalted, false, "", ""},
		{"cargo, with a verdict lost in other output", cargo, strings.Replace(cargo, "adds ... ok", "adds ... hi\nFAILED", 1), false, "", ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			got := Compare(outputOf(c.base).Tests, outputOf(c.change).Tests)
			if got.Comparable != c.comparable || strings.Join(got.NewlyFailing, ",") != c.newly || strings.Join(got.Gone, ",") != c.gone {
				t.Errorf("got %+v", got)
			}
		})
	}
}

func TestMergedReportsHideNoFailure(t *testing.T) {
	red, green := outputOf("1..1\nnot ok 1 x\n").Tests, outputOf("1..1\nok 1 x\n").Tests
	var base, change Tests
	base.Add(red)
	base.Add(green)
	change.Add(red)
	change.Add(red)
	if got := Compare(base, change); !reflect.DeepEqual(got, Comparison{Comparable: true, NewlyFailing: []string{"x"}}) {
		t.Errorf("got %+v", got)
	}
}

func TestTooManyTestsAreNotComparable(t *testing.T) {
	log := NewLog(nil)
	fmt.Fprintf(log, "1..%d\nnot ok old\n", maxTests+1)
	for i := range maxTests {
		fmt.Fprintf(log, "ok - case %d\n", i)
	}
	if tests := log.Output().Tests; len(tests.Results) != maxTests || Compare(tests, tests).Comparable {
		t.Errorf("kept %d tests, and Incomplete is %v", len(tests.Results), tests.Incomplete)
	}
}
