package github

import (
	"net/http"
	"strconv"
	"testing"
	"time"

	"github.com/atelier-works/factory/internal/secret"
	sim "github.com/atelier-works/factory/internal/sim/github"
)

func TestARateLimitStopsTheTokenUntilItEnds(t *testing.T) {
	now := time.Now().Truncate(time.Second)
	reset := now.Add(20 * time.Minute)
	epoch := strconv.FormatInt(reset.Unix(), 10)
	for name, c := range map[string]struct {
		fault sim.Fault
		limit Limit
		wait  time.Duration
	}{
		"403 with a reset":   {sim.PrimaryLimit(reset), LimitPrimary, 20 * time.Minute},
		"429 with a wait":    {sim.SecondaryLimit(90 * time.Second), LimitSecondary, 90 * time.Second},
		"GraphQL's 200":      {sim.GraphQLLimit(reset), LimitPrimary, 20 * time.Minute},
		"bare 429":           {sim.Fault{Status: 429}, LimitSecondary, time.Minute},
		"too quickly as 422": {sim.Fault{Status: 422, Body: `{"errors": ["was submitted too quickly"]}`}, LimitSecondary, time.Minute},
		"GraphQL with points left": {sim.Fault{
			Status: 200, Body: `{"errors": [{"type": "RATE_LIMIT"}]}`,
			Header: header("X-RateLimit-Remaining", "7", "X-RateLimit-Reset", epoch),
		}, LimitPrimary, 20 * time.Minute},
		"secondary, told by its message": {sim.Fault{
			Status: 403, Body: `{"message": "You have exceeded a secondary rate limit."}`,
			Header: header("X-RateLimit-Remaining", "4000", "X-RateLimit-Reset", epoch),
		}, LimitSecondary, time.Minute},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			other := w.AddRepo("other/tool", sim.RepoOptions{})
			w.connect(t, Options{
				Token:  secret.New(w.account.Token),
				Owners: map[string]OwnerTokens{"Other": {Token: secret.New(w.maintainer.Token)}},
			})
			clock := time.Now()
			w.hub.now = func() time.Time { return clock }
			w.Once(sim.RouteGraphQL, c.fault)

			limit := wantAs[*RateLimitError](t, errorOf(w.client.Edits(t.Context(), 1)))
			equal(t, "limit", limit.Limit, c.limit)
			// A reset is absolute, so the time that the test took comes off the wait.
			if wait := limit.Until.Sub(clock); wait > c.wait || wait < c.wait-time.Since(now) {
				t.Errorf("waits %v, want %v", wait, c.wait)
			}
			equal(t, "next call", wantAs[*RateLimitError](t, errorOf(w.client.Info(t.Context()))), limit)
			equal(t, "Pace", wantAs[*RateLimitError](t, w.client.Pace(t.Context())), limit)
			equal(t, "requests", len(w.Requests()), 1)

			must(w.clientOf(other).Info(t.Context()))(t)
			clock = limit.Until
			must(w.client.Info(t.Context()))(t)
		})
	}
}

func TestRepeatedLimitsBackOff(t *testing.T) {
	t.Parallel()
	var m meter
	now := time.Now()
	for _, want := range []time.Duration{1, 2, 4, 8, 16, 16} {
		_ = m.limited(nil, "", now)
		until := m.limited(nil, "", now).Until // of a request that was in flight
		equal(t, "wait", until.Sub(now), want*time.Minute)
		now = until
	}
	now = now.Add(time.Hour)
	equal(t, "wait after a calm hour", m.limited(nil, "", now).Until.Sub(now), time.Minute)
}

func TestAResetIsReadByGitHubsClock(t *testing.T) {
	t.Parallel()
	now := time.Now()
	theirs := now.Add(-3 * time.Hour).Truncate(time.Second)
	limit := new(meter).limited(header(
		"Date", theirs.UTC().Format(http.TimeFormat),
		"X-RateLimit-Remaining", "0",
		"X-RateLimit-Reset", strconv.FormatInt(theirs.Unix()+600, 10),
	), "", now)
	equal(t, "wait", limit.Until.Sub(now), 10*time.Minute)
}

func TestQuotaAndExpiryAreReported(t *testing.T) {
	w := newWorld(t)
	must(w.client.Info(t.Context()))(t)
	_, expires := w.hub.TokenExpiry()
	equal(t, "expires", expires, false)

	end := time.Now().Add(72 * time.Hour).Truncate(time.Second)
	w.connect(t, Options{Token: secret.New(w.account.NewToken(sim.TokenOptions{Expires: end}))})
	w.account.SetRateRemaining(1, end)
	must(w.client.Info(t.Context()))(t)
	expiry, _ := w.hub.TokenExpiry()
	equal(t, "expiry", expiry.At.Unix(), end.Unix())
	equal(t, "quotas", w.hub.Quotas(), []Quota{{Credential: "default", Resource: "core", Limit: 5000, Reset: end}})
}

func TestPaceAllowsABurstAndThenTheAverage(t *testing.T) {
	t.Parallel()
	p, now := newPacer(60), time.Now()
	for n := 1; n <= writeBurst+5; n++ {
		equal(t, "wait", must(p.reserve(1, now))(t), time.Duration(max(0, n-writeBurst))*time.Second)
	}
	for range 2 { // a refusal takes nothing
		limit := wantAs[*RateLimitError](t, errorOf(p.reserve(1, now)))
		equal(t, "limit", *limit, RateLimitError{Limit: LimitPacing, Until: now.Add(6 * time.Second), Left: 6 * time.Second})
	}
}

func TestPaceKeepsToTheHourlyLimit(t *testing.T) {
	t.Parallel()
	for perMinute, limited := range map[int]bool{60: true, 0: false} {
		hub := must(New(Options{Token: secret.New("made-up"), WritesPerMinute: perMinute}))(t)
		start := time.Now()
		clock := start
		hub.now = func() time.Time { return clock }
		client := hub.Repo(1, "acme/shop")
		for n := range writesPerHour {
			if n == repositoryShare { // the rest of the hour is for the others
				equal(t, "a full share is refused", client.Pace(t.Context()) != nil, limited)
				client = hub.Repo(2, "acme/docs")
			}
			noError(t, client.Pace(t.Context()))
			clock = clock.Add(time.Second)
		}
		if limited {
			clock = wantAs[*RateLimitError](t, client.Pace(t.Context())).Until
			equal(t, "until", clock, start.Add(time.Hour))
		}
		noError(t, client.Pace(t.Context()))
	}
}

func TestRepositoriesTakeTurnsAtWriting(t *testing.T) {
	t.Parallel()
	const busy, quiet = 1, 2
	p, now := newPacer(60), time.Now()
	flood := func() (booked int) {
		for errorOf(p.reserve(busy, now)) == nil {
			booked++
		}
		return booked
	}
	flood()
	back := wantAs[*RateLimitError](t, errorOf(p.reserve(quiet, now))).Until
	for ; now.Before(back); now = now.Add(time.Second) {
		equal(t, "writes ahead of the one that waits", flood(), 0)
	}
	flood()
	noError(t, errorOf(p.reserve(quiet, now)))
	equal(t, "the busy one goes on", flood() > 0, true)
}

func TestBackoffStartsWhenTheQuotaRunsLow(t *testing.T) {
	t.Parallel()
	now := time.Now()
	for remaining, want := range map[int]time.Duration{5000: 0, 1000: 0, 400: 6 * time.Second, 0: 10 * time.Minute} {
		quota := Quota{Limit: 5000, Remaining: remaining, Reset: now.Add(10 * time.Minute)}
		equal(t, "rest", quota.backoff(now), want)
		equal(t, "rest after the reset", quota.backoff(now.Add(time.Hour)), 0)
	}
}

func TestALateAnswerDoesNotRefillASpentQuota(t *testing.T) {
	var m meter
	for _, c := range []struct {
		remaining, reset string
		want             int
	}{{"7", "1000", 7}, {"0", "1000", 0}, {"3", "1000", 0}, {"4999", "4600", 4999}} {
		m.observe(header("X-RateLimit-Remaining", c.remaining, "X-RateLimit-Reset", c.reset))
		if got := m.quotas[REST].Remaining; got != c.want {
			t.Errorf("after %+v, %d remain", c, got)
		}
	}
}
