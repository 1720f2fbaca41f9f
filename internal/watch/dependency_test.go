package watch

import (
	"strings"
	"testing"

	"github.com/atelier-works/factory/internal/config"
	"github.com/atelier-works/factory/internal/db"
	"github.com/atelier-works/factory/internal/github"
	"github.com/atelier-works/factory/internal/work"
)

func TestDecideForBot(t *testing.T) {
	conflict := func(f *facts) { f.Mergeable = github.MergeConflicting }
	// Each case changes an update that is ready.
	for name, c := range map[string]struct {
		change     func(*facts)
		want, says string
	}{
		"all is well":        {func(*facts) {}, "ready", "ready to merge"},
		"just pushed":        {func(f *facts) { f.Reviewed, f.HeadAge = false, 0 }, "wait", "more may follow"},
		"just rebased":       {func(f *facts) { f.HeadAge = 0 }, "ready", ""},
		"review before CI":   {func(f *facts) { f.Reviewed, f.CI = false, ciFailed }, "start new_commits", ""},
		"changed too often":  {func(f *facts) { f.Reviewed, f.Rereviews = false, maxRereviews }, "stuck", "reviewed again 3 times"},
		"repaired":           {func(f *facts) { f.Reviewed, f.OwnPush = false, true }, "start own_push", ""},
		"paused":             {func(f *facts) { f.PausedBy, f.Reviewed = "ann", false }, "wait", "ann has taken it over"},
		"budget spent":       {func(f *facts) { f.Spent, f.CI = true, ciFailed }, "wait", "budget is spent"},
		"red":                {func(f *facts) { f.CI, f.Musts = ciFailed, 1 }, "start ci", ""},
		"red, rounds spent":  {func(f *facts) { f.CI, f.Rounds[work.FailedCI] = ciFailed, 2 }, "stuck", "ci.max_fix_rounds"},
		"a must":             {func(f *facts) { f.Musts = 1 }, "stuck", "must be fixed.|"},
		"a review's comment": {func(f *facts) { f.Asked, f.ByPerson = true, true }, "ready", ""},
		"changes requested":  {func(f *facts) { f.Needs.ChangesAsked = []string{"ann"} }, "stuck", "request for changes"},
		"conflict":           {conflict, "wait", "left to dependabot[bot]"},
		"conflict and red":   {func(f *facts) { conflict(f); f.CI = ciFailed }, "wait", "left to dependabot[bot]"},
		"conflict, repaired": {func(f *facts) { conflict(f); f.Repaired = true }, "stuck", "stop rebasing"},
		"behind":             {func(f *facts) { f.MergeState = github.StateBehind }, "wait", "left to dependabot[bot]"},
		"mended on the base": {func(f *facts) { f.CI = ciMendedOnBase }, "wait", "ask dependabot[bot] to rebase"},
	} {
		t.Run(name, func(t *testing.T) {
			cfg, f := config.Default(), facts{
				Bot: "dependabot[bot]", HeadAge: quietTime, Reviewed: true, CI: ciPassed, Mergeable: github.MergeClean, MergeState: github.StateClean,
				Tried: map[work.Cause]bool{}, Rounds: map[work.Cause]int{},
			}
			cfg.Review.Auto = false // it is about factory's own pull requests
			c.change(&f)
			next := decide(f, cfg)
			readiness := work.ReadinessOf(next.Blockers...)
			got, said := strings.TrimSpace(string(next.Verb)+" "+string(next.Cause)), readiness.Why()+"|"+readiness.Next()
			if got != c.want || !strings.Contains(said, c.says) {
				t.Errorf("got %q (%s), want %q (%s)", got, said, c.want, c.says)
			}
		})
	}
}

func TestUpdatesGiveWay(t *testing.T) {
	cfg := config.Default()
	cfg.Claude.Concurrency, cfg.Budget.DailyUSD = 2, 50
	type items = []db.WorkUnderWayRow
	for name, c := range map[string]struct {
		workload workload
		room     bool
	}{
		"idle":                     {workload{SpentUSD: 24}, true},
		"half the day's money":     {workload{SpentUSD: 25}, false},
		"an agent is free":         {workload{Items: items{{Working: true}}}, true},
		"no agent is free":         {workload{Items: items{{Working: true}, {Working: true}}}, false},
		"another update":           {workload{Items: items{{Working: true, ByBot: true}}}, false},
		"one that waits elsewhere": {workload{Items: items{{ByBot: true}}}, true},
	} {
		if got := c.workload.hasRoom(cfg); got != c.room {
			t.Errorf("%s: room is %t, want %t", name, got, c.room)
		}
	}
}
