package watch

import (
	"strings"
	"testing"
	"time"

	"github.com/atelier-works/factory/internal/db"
	"github.com/atelier-works/factory/internal/github"
)

func TestBreaksMore(t *testing.T) {
	const (
		limit   = 2000
		old     = "--- FAIL: TestOld (0.00s)\n"
		fresh   = "\x1b[31m--- FAIL: TestNew (0.00s)\x1b[0m\n"
		calcEnd = "FAIL\nFAIL\tshop/calc\t0.1s\n"
		calc    = old + calcEnd
		cart    = "ok  \tshop/cart\t0.1s\n"
		tap     = "ok 1 a\nok 2 b\nnot ok 3 c\n1..3\n"
	)
	cut := strings.Repeat("x", limit) + "\n"
	asJob := func(printed string) jobTests {
		var log strings.Builder
		for line := range strings.Lines(printed) {
			log.WriteString("2026-01-02T03:04:05.6789012Z " + line)
		}
		return readJobTests("\ufeff"+log.String(), limit)
	}
	for _, c := range []struct {
		name, base, change string
		want               bool
	}{
		{"the same tests fail", cart + calc, cart + calc, false},
		{"one more fails", calc, old + fresh + calcEnd, true},
		{"a package is gone", cart + calc, calc, true},
		{"it broke before the tests", calc, "go: go.mod is malformed\n", true},
		{"it mends the tests and fails after them", calc, "ok  \tshop/calc\t0.1s\nlint: unused\n", true},
		{"both fail after the tests", cart + "lint: unused\n", cart + "lint: unused\n", false},
		{"the base fails only after the tests", cart + "lint: unused\n", cart + calc, true},
		{"neither names a test", "boom\n", "bang\n", false},
		{"the base names none", "boom\n", calc, false},
		{"a cut log lacks a package", cart + calc, cut + calc, false},
		{"a cut log lacks every test", calc, cut, false},
		{"a cut log falls short of its plan", tap, cut + "not ok 3 c\n1..3\n", false},
		{"a cut log shows a new failure", tap, cut + "not ok 3 c\nnot ok 4 d\n1..4\n", true},
		{"a cut log shows a package that no longer builds", cart + calc, cut + "FAIL\tshop/cart [build failed]\n" + calc, true},
		{"the base's failure may have been cut off", cut + cart, calc + cart, false},
		{"the base's cut log shows the test passing", cut + tap, cut + strings.Replace(tap, "ok 2", "not ok 2", 1), true},
		{"the base's cut log shows a package that is gone", cut + cart + calc, calc, true},
	} {
		if got := breaksMore(asJob(c.base), asJob(c.change)); got != c.want {
			t.Errorf("%s: got %v", c.name, got)
		}
	}
}

func TestMendedSince(t *testing.T) {
	const red, green, running = github.CheckFailed, github.CheckPassed, github.CheckPending
	test := func(state github.CheckState) []github.Check { return []github.Check{{Name: "test", State: state}} }
	for name, c := range map[string]struct {
		atPoint, onBase github.CheckState
		before, want    ciState
	}{
		"it fails only after the base was mended":    {red, green, ciPending, ciMendedOnBase},
		"it was blamed on a base that broke later":   {green, green, ciFailedOnBase, ciMendedOnBase},
		"the base was never red":                     {green, green, ciPending, ciFailed},
		"the base is still red, in another way":      {red, red, ciPending, ciFailed},
		"the base's check runs":                      {red, running, ciPending, ciPending},
		"the base's check runs, after it was blamed": {red, running, ciFailedOnBase, ciFailedOnBase},
	} {
		now := time.Now()
		row := db.PullRequest{CI: string(c.before), CIChecks: []string{"test"}, CISince: now}
		if got := mendedSince(ciVerdict{State: ciFailed, Checks: test(red)}, test(c.atPoint), test(c.onBase), row, now).State; got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}
