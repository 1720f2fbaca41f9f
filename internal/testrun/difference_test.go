package testrun

import (
	"strings"
	"testing"
)

func TestRunsOfTheSameCodeDoNotDiffer(t *testing.T) {
	for base, change := range map[string]string{
		"ok  \tshop/a\t0.004s\nsecond":            "second\nok  \tshop/a\t(cached)",
		"2026-01-02T03:04:05.123Z started":        "2026-11-12T13:14:15.9Z started",
		"2026/01/02 03:04:05 started":             "2026/11/12 13:14:15 started",
		"Sat Dec 26 10:04:24 UTC 2026":            "Sun Jan  3 09:00:01 UTC 2027",
		"===== 1 failed in 9.1 seconds =====":     "==== 1 failed in 10.25 seconds ====",
		"✓ adds (52ms)\nduration_ms: 0.75":        "✓ adds\nduration_ms: 1.5",
		"at f (/a/base/src/x.js:2:68)":            "at f (/b/c/change/src/x.js:14:3)",
		"src/x.ts(3,5): error TS2304":             "src/x.ts(13,15): error TS2304",
		"File \"/a/x.py\", line 3\n 3 | let a":    "File \"/b/x.py\", line 14\n14 | let a",
		"open /tmp/tmp.aXbY and /tmp/T123/001":    "open /tmp/tmp.QrsT and /tmp/T987/002",
		"dial 127.0.0.1:4021 localhost:4021":      "dial 127.0.0.1:51 localhost:51",
		"GET http://127.0.0.1:4021/a":             "GET http://127.0.0.1:5999/a",
		"goroutine 19: f(0x55a8c0) +0x232":        "goroutine 7: f(0xc00012) +0x9b",
		"pid=12 --seed 77 (node:41) port 80":      "pid=3456 --seed 1 (node:977) port 81",
		"thread 'a' (24426) panicked":             "thread 'a' (311) panicked",
		"make: *** [Makefile:2: test] Error 1":    "make: *** [Makefile:9: test] Error 1",
		"target/debug/deps/shop-507999230d6984fa": "target/debug/deps/shop-9bcfde99a7c554b8",
	} {
		if got := Difference(outputOf(base), outputOf(change)); got != "" {
			t.Errorf("got\n%s", got)
		}
	}
}

func TestDifferenceListsTheRealLines(t *testing.T) {
	for base, change := range map[string]string{
		"3 failed in 1.2s":        "4 failed in 1.3s",
		"3/4 passed":              "2/4 passed",
		"a.go:3: got {Total:3}":   "a.go:3: got {Total:4}",
		"/a/x.js:1: unused":       "/a/y.js:1: unused",
		"cart/index.js: unused":   "calc/index.js: unused",
		"error TS2304":            "error TS2305",
		"want 1.5, got Some(100)": "want 1.5, got Some(200)",
	} {
		if got, want := Difference(outputOf("same\n"+base), outputOf("same\n"+change)), "- "+base+"\n+ "+change; got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
	if got := Difference(outputOf("a.go:1: unused\n"), outputOf("a.go:1: unused\na.go:9: unused\n")); got != "+ a.go:9: unused" {
		t.Errorf("a second error of the same kind gave %q", got)
	}
	if got := Difference(Output{}, outputOf(noise(300))); len(got) > 4096 || !strings.HasSuffix(got, " more lines]") {
		t.Errorf("a long listing gave %q", got)
	}
}

func TestDifferenceInTheMiddleOfALongLog(t *testing.T) {
	around := noise(10_000)
	for line, want := range map[string]string{
		"error: no total\n": "+ error: no total",
		"the total is 3\n":  "[the outputs differ in lines that were left out]",
		"":                  "",
	} {
		if got := Difference(outputOf(around+around), outputOf(around+line+around)); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
