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
	blocked := func(f *facts) { f.MergeState = github.StateBlocked }
	unapproved := func(f *facts) { blocked(f); f.Needs.NeedsApproval = true }
	behind := func(f *facts) { f.MergeState = github.StateBehind }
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
		"paused":               {func(f *facts, _ *settings) { f.PausedBy, f.Asked, f.CI = "ann", true, ciFailed }, "wait"},
		"an item stopped":      {func(f *facts, _ *settings) { f.Halted = true }, "wait"},
		"asked after a stop":   {func(f *facts, _ *settings) { f.Halted, f.Asked = true, true }, "start feedback"},

		"review does not wait for CI": {func(f *facts, _ *settings) { f.Reviewed, f.CI = false, ciPending }, "start own_push"},
		"reviews are off":             {func(f *facts, c *settings) { f.Reviewed, c.Review.Auto = false, false }, "ready"},
		"one review for a head":       {func(f *facts, _ *settings) { f.Reviewed, f.Tried[work.OwnPush] = false, true }, "stuck not_reviewed"},
		"unread files":                {func(f *facts, _ *settings) { f.Unread = 2 }, "stuck partly_reviewed"},
		"a person is pushing":         {func(f *facts, _ *settings) { personPushed(f); f.HeadAge, f.CI = time.Minute, ciFailed }, "wait"},
		"a person has pushed":         {func(f *facts, _ *settings) { personPushed(f) }, "start new_commits"},

		"a must":                 {func(f *facts, _ *settings) { f.Musts = 1 }, "start feedback"},
		"a must on an old head":  {func(f *facts, _ *settings) { f.Musts, f.Reviewed = 1, false }, "start own_push"},
		"a must was skipped":     {func(f *facts, _ *settings) { f.Musts, f.Tried[work.Feedback] = 1, true }, "stuck must_findings"},
		"a must, rounds spent":   {func(f *facts, _ *settings) { f.Musts, f.Rounds[work.Feedback] = 1, 3 }, "stuck must_findings"},
		"a must, fixes off":      {func(f *facts, c *settings) { f.Musts, c.Review.AutoFix = 1, false }, "stuck must_findings"},
		"asked":                  {func(f *facts, _ *settings) { f.Asked, f.Rounds[work.Feedback] = true, 2 }, "start feedback"},
		"asked, rounds spent":    {func(f *facts, _ *settings) { f.Asked, f.Rounds[work.Feedback] = true, 3 }, "stuck unanswered"},
		"a person, rounds spent": {func(f *facts, _ *settings) { f.Asked, f.ByPerson, f.Rounds[work.Feedback] = true, true, 3 }, "start feedback"},

		"red":                {func(f *facts, _ *settings) { f.CI = ciFailed }, "start ci"},
		"red before review":  {func(f *facts, _ *settings) { f.CI, f.Reviewed = ciFailed, false }, "start ci"},
		"red, tried":         {func(f *facts, _ *settings) { f.CI, f.Tried[work.FailedCI] = ciFailed, true }, "stuck ci_failed"},
		"red, rounds spent":  {func(f *facts, _ *settings) { f.CI, f.Rounds[work.FailedCI] = ciFailed, 2 }, "stuck ci_failed"},
		"red, repairs off":   {func(f *facts, c *settings) { f.CI, c.CI.Fix = ciFailed, false }, "stuck ci_failed"},
		"red on the base":    {func(f *facts, _ *settings) { f.CI = ciFailedOnBase }, "stuck ci_failed_on_base"},
		"timed out":          {func(f *facts, _ *settings) { f.CI = ciTimedOut }, "stuck ci_timed_out"},
		"cancelled":          {func(f *facts, _ *settings) { f.CI = ciCancelled }, "stuck ci_cancelled"},
		"a check awaits":     {func(f *facts, _ *settings) { f.CI = ciAwaiting }, "stuck ci_awaits_person"},
		"a check is missing": {func(f *facts, _ *settings) { f.CI = ciMissing }, "stuck check_missing"},

		"unread, and clean":         {func(f *facts, _ *settings) { f.CI, f.Unseen.Partial = ciUnreadable, true }, "ready"},
		"unread, and unstable":      {func(f *facts, _ *settings) { f.Unseen.Partial, f.MergeState = true, github.StateUnstable }, "stuck ci_unreadable"},
		"unread, and running":       {func(f *facts, _ *settings) { f.Unseen = unseen{Partial: true, All: github.CheckPending} }, "wait"},
		"unread, and required":      {func(f *facts, _ *settings) { blocked(f); f.Unseen.Required = []string{"scan"} }, "stuck ci_unreadable"},
		"unread, none, no approval": {func(f *facts, _ *settings) { unapproved(f); f.Unseen.Required = []string{"scan"} }, "stuck ci_unreadable"},
		"unread, green, no approval": {func(f *facts, _ *settings) {
			unapproved(f)
			f.Unseen = unseen{Required: []string{"scan"}, All: github.CheckPassed}
		}, "ready needs_approval"},
		"an allowed failure": {func(f *facts, _ *settings) { f.Unseen.Excused, f.MergeState = true, github.StateUnstable }, "ready"},

		"a draft":           {func(f *facts, _ *settings) { f.Draft, f.MergeState = true, github.StateDraft }, "ready draft"},
		"no approval":       {func(f *facts, _ *settings) { unapproved(f) }, "ready needs_approval"},
		"changes requested": {func(f *facts, _ *settings) { f.Needs.ChangesAsked = []string{"ann"} }, "stuck changes_requested"},
		"requested, fixes off": {func(f *facts, c *settings) {
			f.Needs.ChangesAsked, f.Asked, f.ByPerson, c.Review.AutoFix = []string{"ann"}, true, true, false
		}, "stuck changes_requested"},
		"the reviewer is asked": {func(f *facts, _ *settings) { f.Needs.ChangesAsked, f.Reasked = []string{"ann"}, true }, "wait"},
		"an open thread":        {func(f *facts, _ *settings) { blocked(f); f.Needs.OpenThreads = 1 }, "stuck open_threads"},
		"newly blocked":         {func(f *facts, _ *settings) { blocked(f) }, "wait"},
		"still blocked":         {func(f *facts, _ *settings) { blocked(f); f.WasBlocked = true }, "stuck blocked_by_rules"},
		"no merge state":        {func(f *facts, _ *settings) { f.MergeState = github.StateUnknown }, "wait"},

		"behind":                 {func(f *facts, _ *settings) { behind(f) }, "update"},
		"behind while CI runs":   {func(f *facts, _ *settings) { behind(f); f.CI = ciPending }, "wait"},
		"behind, being updated":  {func(f *facts, _ *settings) { behind(f); f.Updating = true }, "wait"},
		"behind, refused":        {func(f *facts, _ *settings) { behind(f); f.UpdateFailed = true }, "stuck behind"},
		"behind, merging is off": {func(f *facts, c *settings) { behind(f); c.CI.FixConflicts = false }, "stuck behind"},
		"the base is mended":     {func(f *facts, _ *settings) { f.CI = ciMendedOnBase }, "update"},
		"mended, refused":        {func(f *facts, _ *settings) { f.CI, f.UpdateFailed = ciMendedOnBase, true }, "stuck ci_mended_on_base"},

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
				Own: true, OwnPush: true, Reviewed: true, CI: ciPassed, Mergeable: github.MergeClean, MergeState: github.StateClean,
				Tried: map[work.Cause]bool{}, Rounds: map[work.Cause]int{},
			}
			c.change(&f, cfg)
			next := decide(f, cfg)
			got, readiness := string(next.Verb)+" "+string(next.Cause), work.ReadinessOf(next.Blockers...)
			if (next.Verb == stuck || next.Verb == ready) && len(next.Blockers) > 0 {
				got += string(next.Blockers[0].Code)
			}
			if got = strings.TrimSpace(got); got != c.want || readiness.Ready() != (next.Verb == ready) {
				t.Errorf("got %q (%s), want %q", got, readiness.Why(), c.want)
			}
			if readiness.Why() == "" || next.Verb == stuck && readiness.Next() == "" {
				t.Errorf("%+v does not explain itself", next)
			}
		})
	}
}

func TestJudge(t *testing.T) {
	// A check is named after its state. A question mark makes it optional.
	for _, c := range []struct {
		states, required string
		age              time.Duration
		want             ciState
	}{
		{"", "", time.Minute, ciPending},
		{"", "", checksAppearIn, ciNone},
		{"passed skipped", "skipped", 0, ciPassed},
		{"failed pending", "", time.Hour, ciPending},
		{"failed cancelled timed_out passed", "", 0, ciFailed},
		{"timed_out cancelled", "", 0, ciTimedOut},
		{"pending passed", "", checksEndIn, ciTimedOut},
		{"cancelled passed", "", 0, ciCancelled},
		{"awaiting pending", "", 0, ciAwaiting},
		{"awaiting passed", "", checksEndIn, ciAwaiting},
		{"awaiting failed", "", 0, ciFailed},
		{"passed", "absent", time.Minute, ciPending},
		{"passed", "absent", checksAppearIn, ciMissing},
		{"pending", "absent", time.Hour, ciPending},
		{"passed failed? pending?", "", 0, ciPassed},
		{"passed failed?", "failed", 0, ciFailed},
	} {
		r := checksReading{Required: strings.Fields(c.required), Age: c.age}
		for field := range strings.FieldsSeq(c.states) {
			state, optional := strings.CutSuffix(field, "?")
			r.Checks = append(r.Checks, github.Check{Name: state, State: github.CheckState(state), Optional: optional})
		}
		if got := judge(r).State; got != c.want {
			t.Errorf("checks [%s], of which [%s] are required, after %s: got %s, want %s", c.states, c.required, c.age, got, c.want)
		}
	}
}
