package testrun

import (
	"regexp"
	"slices"
	"strings"
	"testing"
)

func testsIn(t *testing.T, file, text string) Tests {
	t.Helper()
	if !strings.HasSuffix(file, ".xml") {
		return outputOf(text).Tests
	}
	tests, _, err := ReadJUnit(strings.NewReader(text))
	if err != nil {
		t.Fatal(err)
	}
	return tests
}

func TestAnOldFailureThatSaysSomethingElse(t *testing.T) {
	noise := func(text string) string {
		text = regexp.MustCompile(`(\.\w+):\d+`).ReplaceAllString(text, "$1:777")
		text = regexp.MustCompile(`\d+\.\d\d+`).ReplaceAllString(text, "12.75")
		return regexp.MustCompile(`([\s'(])(file://)?/\w+/`).ReplaceAllString(text, "$1$2/some/other/")
	}
	for file, c := range map[string]struct{ said, test string }{
		"go-plain.txt":   {"got 3, want 4", "shop/cart.TestTotal"},
		"go-verbose.txt": {"got 0, want an error", "shop/calc.TestDivide/by_zero"},
		"go-json.txt":    {"got 0, want an error", "shop/calc.TestDivide/by_zero"},
		"node.txt":       {"3 == 4", "totals # 1"},
		"tape.txt":       {"expected: 2", "should be strictly equal (2)"},
		"mocha.txt":      {"got 3", "cart totals"},
		"vitest.txt":     {"expected 3 to be 4", "cart > totals"},
		"cargo.txt":      {"left: 1", "divides"},
		"vitest.xml":     {"expected 3 to be 4", "totals"},
		"mocha.xml":      {"got 3", "totals"},
	} {
		t.Run(file, func(t *testing.T) {
			text := fixture(t, file)
			base := testsIn(t, file, text)
			if changed, listing := FailDifferently(base, testsIn(t, file, noise(text)), base.Failed()); changed != nil {
				t.Errorf("lines, times and paths count:\n%s", listing)
			}
			changed, listing := FailDifferently(base, testsIn(t, file, strings.ReplaceAll(text, c.said, "it is worse")), base.Failed())
			if len(changed) != 1 || !strings.HasSuffix(changed[0], c.test) || !regexp.MustCompile(`(?m)^\+ .*it is worse`).MatchString(listing) {
				t.Errorf("changed = %q\n%s", changed, listing)
			}
		})
	}
}

func TestOtherTestsDoNotChangeAnOldFailure(t *testing.T) {
	const red = "=== RUN   TestOld\n    a_test.go:1: old\n--- FAIL: TestOld (0.00s)\n"
	const end = "FAIL\nFAIL\tshop\t0.1s\n"
	for base, change := range map[string]string{
		red + end: red + "=== RUN   TestNew\n    a_test.go:9: hello\n--- PASS: TestNew (0.00s)\n" + end,
		"ok 1 a\nnot ok 2 b\n  old\n# tests 2\n1..2\n": "ok 1 a\nok 2 new\n  hello\nnot ok 3 b\n  old\n    at helper (a.js:1:2)\n# tests 3\n1..3\n",
	} {
		before := outputOf(base).Tests
		if changed, listing := FailDifferently(before, outputOf(change).Tests, before.Failed()); changed != nil || len(before.Messages) != 1 {
			t.Errorf("messages = %q\n%s", before.Messages, listing)
		}
	}
}

func TestOnlyCodeThatDoesNotCompileIsUnbuilt(t *testing.T) {
	tests := outputOf(fixture(t, "go-plain.txt")).Tests
	unbuilt := slices.DeleteFunc(tests.Failed(), func(name string) bool { return !tests.OnlyUnbuilt([]string{name}) })
	if got := strings.Join(unbuilt, ","); got != "shop/broken [build failed],shop/setup [setup failed],shop/vetted [build failed]" {
		t.Errorf("unbuilt: %s", got)
	}
	if tests.OnlyUnbuilt(tests.Failed()) || tests.OnlyUnbuilt(nil) {
		t.Error("real failures, or none, count as unbuilt")
	}
}
