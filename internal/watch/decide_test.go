package watch

import (
	"strings"
	"testing"
	"time"

	"github.com/atelier-works/factory/internal/config"
	"github.com/atelier-works/factory/internal/github"
	"github.com/atelier-works/factory/internal/work"
)

func TestDecide(t *testing.T) {
	type settings = config.Config
	personPushed := func(f *facts) { f.OwnPush, f.Reviewed, f.HeadAge = false, false, quietTime }
	someoneElses := func(f *facts) { personPushed(f); f.Own, f.Labelled = false, true }
	// Each case changes a pull request that is ready.
	for name, c := range map[string]struct {
		change func(*facts, *settings)
		want   string
	}{
		"all is well":          {func(*facts, *settings) {}, "ready"},
		"no checks":            {func(f *facts, _ *settings) { f.CI = ciNone }, "ready"},
		"CI runs":              {func(f *facts, _ *settings) { f.CI = ciPending }, "wait"},
		"mergeability unknown": {func(f *facts, _ *settings) { f.Mergeable = github.MergeUnknown }, "wait"},
		"an item is at work":   {func(f *facts, _ *settings) { f.Busy, f.CI = true, ciFailed }, "wait"},
		"budget spent":         {func(f *facts, _ *settings) { f.Spent, f.Asked = true, true }, "wait"},
		"an item stopped":      {func(f *facts, _ *settings) { f.Halted = true }, "wait"},
		"asked after a stop":   {func(f *facts, _ *settings) { f.Halted, f.Asked = true, true }, "start feedback"},

		"review does not wait for CI": {func(f *facts, _ *settings) { f.Reviewed, f.CI = false, ciPending }, "start own_push"},
		"reviews are off":             {func(f *facts, c *settings) { f.Reviewed, c.Review.Auto = false, false }, "ready"},
		"one review for a head":       {func(f *facts, _ *settings) { f.Reviewed, f.Tried[work.OwnPush] = false, true }, "stuck not_reviewed"},
		"unread files":                {func(f *facts, _ *settings) { f.Unread = 2 }, "stuck partly_reviewed"},
		"a person is pushing":         {func(f *facts, _ *settings) { personPushed(f); f.HeadAge, f.CI = time.Minute, ciFailed }, "wait"},
		"a person has pushed":         {func(f *facts, _ *settings) { personPushed(f) }, "start new_commits"},

		"a must":                {func(f *facts, _ *settings) { f.Musts = 1 }, "start feedback"},
		"a must on an old head": {func(f *facts, _ *settings) { f.Musts, f.Reviewed = 1, false }, "start own_push"},
		"a must was skipped":    {func(f *facts, _ *settings) { f.Musts, f.Tried[work.Feedback] = 1, true }, "stuck must_findings"},
		"a must, rounds spent":  {func(f *facts, _ *settings) { f.Musts, f.Rounds[work.Feedback] = 1, 3 }, "stuck must_findings"},
		"a must, fixes off":     {func(f *facts, c *settings) { f.Musts, c.Review.AutoFix = 1, false }, "stuck must_findings"},
		"asked":                 {func(f *facts, _ *settings) { f.Asked, f.Rounds[work.Feedback] = true, 2 }, "start feedback"},
		"asked, rounds spent":   {func(f *facts, _ *settings) { f.Asked, f.Rounds[work.Feedback] = true, 3 }, "stuck unanswered"},

		"red":               {func(f *facts, _ *settings) { f.CI = ciFailed }, "start ci"},
		"red before review": {func(f *facts, _ *settings) { f.CI, f.Reviewed = ciFailed, false }, "start ci"},
		"red, tried":        {func(f *facts, _ *settings) { f.CI, f.Tried[work.FailedCI] = ciFailed, true }, "stuck ci_failed"},
		"red, rounds spent": {func(f *facts, _ *settings) { f.CI, f.Rounds[work.FailedCI] = ciFailed, 2 }, "stuck ci_failed"},
		"red, repairs off":  {func(f *facts, c *settings) { f.CI, c.CI.Fix = ciFailed, false }, "stuck ci_failed"},
		"red on the base":   {func(f *facts, _ *settings) { f.CI = ciFailedOnBase }, "stuck ci_failed_on_base"},
		"timed out":         {func(f *facts, _ *settings) { f.CI = ciTimedOut }, "stuck ci_timed_out"},
		"cancelled":         {func(f *facts, _ *settings) { f.CI = ciCancelled }, "stuck ci_cancelled"},
		"unreadable":        {func(f *facts, _ *settings) { f.CI = ciUnreadable }, "stuck ci_unreadable"},

		"a conflict goes first": {func(f *facts, _ *settings) { f.Mergeable, f.CI = github.MergeConflicting, ciFailed }, "start conflict"},
		"conflict rounds spent": {func(f *facts, _ *settings) { f.Mergeable, f.Rounds[work.Conflict] = github.MergeConflicting, 2 }, "stuck conflict"},
		"conflict repairs off":  {func(f *facts, c *settings) { f.Mergeable, c.CI.FixConflicts = github.MergeConflicting, false }, "stuck conflict"},

		"another's, new commits":    {func(f *facts, _ *settings) { someoneElses(f); f.Rereviews = 2 }, "start new_commits"},
		"another's, a fourth time":  {func(f *facts, _ *settings) { someoneElses(f); f.Rereviews = 3 }, "stuck rereviews_spent"},
		"another's, a fork":         {func(f *facts, _ *settings) { someoneElses(f); f.Fork = true }, "wait"},
		"another's, factory's push": {func(f *facts, _ *settings) { someoneElses(f); f.OwnPush = true }, "wait"},
		"another's, never labelled": {func(f *facts, _ *settings) { someoneElses(f); f.Labelled = false }, "wait"},
		"another's, not repaired":   {func(f *facts, _ *settings) { f.Own, f.CI, f.Musts = false, ciFailed, 1 }, "wait"},
	} {
		t.Run(name, func(t *testing.T) {
			cfg, f := config.Default(), facts{
				Own: true, OwnPush: true, Reviewed: true, CI: ciPassed, Mergeable: github.MergeClean,
				Tried: map[work.Cause]bool{}, Rounds: map[work.Cause]int{},
			}
			c.change(&f, cfg)
			next := decide(f, cfg)
			if got := strings.TrimSpace(string(next.Verb) + " " + string(next.Cause) + next.Code); got != c.want {
				t.Errorf("got %q (%s), want %q", got, next.Why, c.want)
			}
			if next.Why == "" || next.Verb == stuck && next.Next == "" {
				t.Errorf("%+v does not explain itself", next)
			}
		})
	}
}

func TestJudge(t *testing.T) {
	for _, c := range []struct {
		states string
		age    time.Duration
		want   ciState
	}{
		{"", time.Minute, ciPending},
		{"", checksAppearIn, ciNone},
		{"passed skipped", 0, ciPassed},
		{"failed pending", time.Hour, ciPending},
		{"failed cancelled timed_out passed", 0, ciFailed},
		{"timed_out cancelled", 0, ciTimedOut},
		{"pending passed", checksEndIn, ciTimedOut},
		{"cancelled passed", 0, ciCancelled},
	} {
		var checks []github.Check
		for state := range strings.FieldsSeq(c.states) {
			checks = append(checks, github.Check{State: github.CheckState(state)})
		}
		if got := judge(checks, c.age).State; got != c.want {
			t.Errorf("checks [%s] after %s: got %s, want %s", c.states, c.age, got, c.want)
		}
	}
}
