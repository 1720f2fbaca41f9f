package limits_test

import (
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/atelier-works/factory/e2e/rig"
	"github.com/atelier-works/factory/internal/sim/discord"
	"github.com/atelier-works/factory/internal/sim/github"
	"github.com/atelier-works/factory/internal/sim/model"
	"github.com/atelier-works/factory/internal/testkit"
	"github.com/atelier-works/factory/internal/work"
)

func TestGitHubsOutageIsWaitedOut(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		route        string // empty for all
		status       int
		begins, ends string
	}{
		"everything":    {"", http.StatusServiceUnavailable, "GitHub is unavailable", "GitHub is answering again"},
		"only pushes":   {github.RouteGitPush, http.StatusBadGateway, "GitHub is unavailable", "GitHub is answering again"},
		"refused token": {"", http.StatusUnauthorized, "GitHub refuses the token", "GitHub accepts the token again"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := rig.New(t, rig.Options{})
			d, issue := w.Serve(), w.Label("Greet the reader", "We should say hello.")
			var down atomic.Bool
			w.GitHub.Intercept(func(r github.Request) *github.Fault {
				if down.Load() && (c.route == "" || c.route == r.Route) {
					return &github.Fault{Status: c.status}
				}
				return nil
			})
			w.GitHub.Once(github.RouteCreateComment, github.Fault{After: func() { down.Store(true) }})
			d.Approve(issue.Number)
			testkit.Eventually(t, "the outage to be noticed and outlasted", func() bool {
				skipBackoff(w)
				return w.Count("flow_runs WHERE waits > 5 AND item_id IS NOT NULL") == 1 && len(w.Messages(c.begins)) > 0
			})

			down.Store(false)
			skipBackoff(w)
			rig.Equal(t, "runs", rig.Outcomes(d.Await(issue.Number, work.PROpen)), "done done")
			saidOnce(w, c.begins, c.ends)
			nothingWasSpoiled(w)
		})
	}
}

func TestARateLimitIsOneSharedPause(t *testing.T) {
	t.Parallel()
	const length = 3 * time.Second
	for name, c := range map[string]struct {
		route string
		fault func() github.Fault
	}{
		"403 with a reset time": {github.RouteListComments, func() github.Fault { return github.PrimaryLimit(time.Now().Add(length)) }},
		"429 with Retry-After":  {github.RouteRemoveLabel, func() github.Fault { return github.SecondaryLimit(length) }},
		"200 from GraphQL":      {github.RouteGraphQL, func() github.Fault { return github.GraphQLLimit(time.Now().Add(length)) }},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := rig.New(t, rig.Options{})
			d := w.Serve()
			var fired atomic.Bool
			w.GitHub.Intercept(func(r github.Request) *github.Fault {
				if r.Route == c.route && !fired.Swap(true) {
					return new(c.fault())
				}
				return nil
			})
			for _, issue := range labelMany(w, 2) {
				d.AwaitDraft(issue.Number, 1)
			}
			saidOnce(w, "rate limit is reached", "rate limit has passed")
			nothingWasSpoiled(w)
		})
	}
}

func TestAnotherInstanceKeepsToTheRateLimitWhateverItsClock(t *testing.T) {
	t.Parallel()
	w := rig.New(t, rig.Options{})
	first := w.ServeSkewed(rig.Behind)
	w.GitHub.Once(github.RouteListIssues, github.PrimaryLimit(time.Now().Add(time.Hour)))
	first.AwaitNotice("github_rate_limit")
	first.Stop()
	rig.Equal(t, "pauses that last GitHub's hour", w.Count("pauses WHERE until - now() BETWEEN '50 minutes' AND '61 minutes'"), 1)

	second, issue := w.ServeSkewed(rig.Ahead), w.Label("Greet the reader", "We should say hello.")
	w.GitHub.ClearRequests()
	later := rig.SQL[string](w, "SELECT (now() + interval '2 seconds')::text")[0]
	w.AwaitCount("schedules WHERE name = 'poll_issues' AND next_run_at > '"+later+"'", 1)
	rig.Equal(t, "requests during the pause", len(w.GitHub.Requests()), 0)
	letPausesLapse(w)
	second.AwaitDraft(issue.Number, 1)
}

func TestTwoInstancesShareThePaceOfWrites(t *testing.T) {
	t.Parallel()
	const issues, burst, perSecond = 8, 10, 1
	w := rig.New(t, rig.Options{})
	w.Config.GitHub.WritesPerMinute = 60 * perSecond
	w.Serve()
	w.Serve()
	// An instance counts the others at each heartbeat, so it has done so by the second.
	w.AwaitCount("instances WHERE heartbeat_at > (SELECT max(started_at) FROM instances) + interval '3.5 seconds'", 2)
	began := time.Now()
	labelMany(w, issues)
	w.AwaitCount("work_items", issues)
	writes := w.GitHub.Writes()
	if len(writes) < 2*issues {
		t.Fatalf("%d writes are too few to outrun the burst", len(writes))
	}
	for i, write := range writes {
		if allowed := burst + perSecond*write.Time.Sub(began).Seconds(); float64(i) > allowed {
			t.Errorf("write %d came when only %.1f were allowed", i+1, allowed)
		}
	}
	nothingWasSpoiled(w)
}

func TestTheUsageLimitPausesAllStartsAcrossRestarts(t *testing.T) {
	t.Parallel()
	var limited atomic.Bool
	w := rig.New(t, rig.Options{Script: func(model.Conversation) []model.Step {
		if limited.Load() {
			return []model.Step{model.UsageLimit(time.Now().Add(time.Hour))}
		}
		return []model.Step{model.Fail(http.StatusTooManyRequests).Times(1), rig.Drafts("Claude AI usage limit reached|1999999999")}
	}})
	subscribe(w)
	w.Config.Claude.Concurrency = 1
	d := w.ServeSkewed(rig.Behind)
	control := d.AwaitDraft(w.Label("Control", "A brief throttle, and a good answer about limits.").Number, 1)
	rig.Equal(t, "the control's runs", rig.Outcomes(control), "done")
	rig.Equal(t, "the step that it ran in", control.Runs[0].Step, "draft")
	rig.Equal(t, "pauses after the control", w.Count("pauses"), 0)

	limited.Store(true)
	issues := labelMany(w, 2)
	const waiting = "flow_runs WHERE job_id IS NULL AND wake_at > now() AND wait_reason LIKE '%usage limit%'"
	w.AwaitCount(waiting, 2)
	rig.Equal(t, "pauses that end at the reset", w.Count("pauses WHERE until - now() BETWEEN '50 minutes' AND '61 minutes'"), 1)
	w.AwaitCount("outbox", 0) // a message that is under way may be sent twice
	d.Kill()
	skipBackoff(w)
	d.Start()
	w.AwaitCount(waiting, 2)
	rig.Equal(t, "runs that met the limit", w.Count("agent_runs WHERE outcome <> 'done'"), 1)

	limited.Store(false)
	letPausesLapse(w)
	for _, issue := range issues {
		d.AwaitDraft(issue.Number, 1)
	}
	saidOnce(w, "usage limit is reached", "usage limit has passed")
	nothingWasSpoiled(w)
}

func TestARefusedCredentialKeepsTheQueue(t *testing.T) {
	t.Parallel()
	w := rig.New(t, rig.Options{Script: func(c model.Conversation) []model.Step {
		if !strings.HasSuffix(c.Credential, "-new") {
			return []model.Step{model.Fail(http.StatusUnauthorized)}
		}
		return []model.Step{rig.Drafts("Greet the reader.")}
	}})
	w.Config.Claude.Concurrency = 2
	d, issues := w.Serve(), labelMany(w, 10)
	w.AwaitCount("flow_runs WHERE wait_reason LIKE '%credential%'", len(issues))
	if tried := w.Count("agent_runs"); tried > 2 {
		t.Errorf("%d agents were started, though only two can have begun before the refusal", tried)
	}

	d.Stop()
	w.Env["ANTHROPIC_API_KEY"] += "-new"
	d.Start()
	for _, issue := range issues {
		d.AwaitDraft(issue.Number, 1)
	}
	saidOnce(w, "Claude refuses the credential", "Claude accepts the credential again")
	nothingWasSpoiled(w)
}

func TestClaudesOutageIsWaitedOut(t *testing.T) {
	t.Parallel()
	var back atomic.Bool
	w := rig.New(t, rig.Options{Script: func(model.Conversation) []model.Step {
		if back.Load() {
			return []model.Step{rig.Drafts("Greet the reader.")}
		}
		return []model.Step{model.Fail(http.StatusInternalServerError)}
	}})
	d, issue := w.Serve(), w.Label("Greet the reader", "We should say hello.")
	d.AwaitNotice("claude_down")
	back.Store(true)
	d.AwaitDraft(issue.Number, 1)
	saidOnce(w, "Claude's API is unavailable", "Claude's API is answering again")
	nothingWasSpoiled(w)
}

func TestDiscordsOutageHoldsUpNoItem(t *testing.T) {
	t.Parallel()
	w := rig.New(t, rig.Options{Script: rig.Implementing(model.Always(
		rig.Implements("no_change", "@everyone "+strings.Repeat("It is there already. ", 143)),
	))})
	w.Discord.FailNext(discord.Fault{Status: http.StatusTooManyRequests, RetryAfter: time.Second})
	for range 12 { // they would last minutes, if the backing-off were not skipped
		w.Discord.FailNext(discord.Fault{Status: http.StatusInternalServerError})
	}
	d, issue := w.Serve(), w.Label("Greet the reader", "We should say hello.")
	d.Approve(issue.Number)
	awaitStop(d, issue.Number, work.NeedsHuman, "no_change")
	rig.Equal(t, "messages during the outage", len(w.Discord.Messages()), 0)

	testkit.Eventually(t, "Discord to be tried until it answers", func() bool {
		skipBackoff(w)
		return len(w.Discord.Messages()) > 0
	})
	saidOnce(w, "Discord is not taking messages", "Discord is taking messages again")
	rig.Equal(t, "messages about the stop", len(w.Messages("needs a person", "It is there already.")), 1)
	for _, message := range w.Discord.Messages() {
		if message.AllowedMentions == nil || len(message.AllowedMentions.Parse) > 0 {
			t.Errorf("this message may notify everyone: %s", message.Text())
		}
	}
}
