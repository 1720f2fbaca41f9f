package view

import (
	"fmt"
	"strings"
	"testing"

	"github.com/atelier-works/factory/internal/work"
)

func TestOnlyTheLatestFailureOfTheChangeIsTelling(t *testing.T) {
	run := func(purpose, sha string, passed bool) Check {
		return Check{Purpose: purpose, SHA: sha, Command: map[bool]string{true: "make", false: "test"}[purpose == "setup"], Passed: passed}
	}
	// Newest first: "!" is telling, and "-" superseded.
	for want, detail := range map[string]ItemDetail{
		"0!":         {Checks: []Check{run("base", "a", false)}},
		"3 2! 1- 0-": {Checks: []Check{run("base", "a", false), run("check", "b", false), run("check", "c", false), run("base", "a", false)}},
		"2 1 0-":     {Checks: []Check{run("check", "b", false), run("check", "c", true), run("proof", "d", false)}},
		"2 1! 0-": {
			Checks:  []Check{run("setup", "a", true), run("setup", "b", false), run("setup", "a", true)},
			Verdict: &work.Verdict{SHA: "b", Setup: &work.Failure{}},
		},
	} {
		var got []string
		for _, run := range detail.CheckRuns() {
			got = append(got, fmt.Sprint(run.Index)+map[bool]string{true: "!"}[run.Telling]+map[bool]string{true: "-"}[run.Superseded])
		}
		if strings.Join(got, " ") != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
