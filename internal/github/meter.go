package github

import (
	"cmp"
	"net/http"
	"strconv"
	"sync"
	"time"
)

const (
	// GitHub asks for a minute's rest when it names no time, and longer after that.
	firstRest    = time.Minute
	maxDoublings = 4
	longestRest  = time.Hour + time.Minute
	// tolerableSkew is how far GitHub's clock may be from ours before it matters.
	tolerableSkew = 5 * time.Second
)

// meter follows what GitHub says about one credential.
type meter struct {
	mu      sync.Mutex
	quotas  map[string]Quota
	expiry  time.Time
	limit   RateLimitError
	strikes int // limits met in quick succession
}

func (m *meter) observe(header http.Header) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if quota, ok := quotaIn(header); ok {
		if m.quotas == nil {
			m.quotas = map[string]Quota{}
		}
		// Answers overtake each other, and a spent quota comes back only with a later reset.
		if old := m.quotas[quota.Resource]; old.Remaining > 0 || old.Reset.IsZero() || quota.Reset.After(old.Reset) {
			m.quotas[quota.Resource] = quota
		}
	}
	if text := header.Get("Github-Authentication-Token-Expiration"); text != "" {
		for _, layout := range []string{"2006-01-02 15:04:05 MST", "2006-01-02 15:04:05 -0700"} {
			if at, err := time.Parse(layout, text); err == nil {
				m.expiry = at
			}
		}
	}
}

func quotaIn(header http.Header) (Quota, bool) {
	remaining, err := strconv.Atoi(header.Get("X-Ratelimit-Remaining"))
	quota := Quota{Resource: cmp.Or(header.Get("X-Ratelimit-Resource"), REST), Remaining: remaining}
	quota.Limit, _ = strconv.Atoi(header.Get("X-Ratelimit-Limit"))
	if reset, err := strconv.ParseInt(header.Get("X-Ratelimit-Reset"), 10, 64); err == nil {
		quota.Reset = time.Unix(reset, 0)
	}
	return quota, err == nil
}

// blocked returns the limit that still holds, since persisting risks a ban.
func (m *meter) blocked(now time.Time) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	if limit := m.limit; now.Before(limit.Until) {
		limit.Left = limit.Until.Sub(now)
		return &limit
	}
	return nil
}

// limited records that GitHub refused a request for its rate.
func (m *meter) limited(header http.Header, message string, now time.Time) *RateLimitError {
	m.mu.Lock()
	defer m.mu.Unlock()
	switch since := now.Sub(m.limit.Until); {
	case since > firstRest:
		m.strikes = 0
	case since >= 0: // requests that were in flight together count once
		m.strikes++
	}

	quota, reported := quotaIn(header)
	spent := reported && quota.Remaining == 0
	kind := LimitSecondary
	// GraphQL refuses a query that costs more than is left, so some may remain.
	if !mentions(message, "secondary") && (spent || mentions(message, "rate limit")) {
		kind = LimitPrimary
	}

	rest := firstRest << min(m.strikes, maxDoublings)
	if seconds, err := strconv.ParseInt(header.Get("Retry-After"), 10, 32); err == nil {
		rest = time.Duration(seconds) * time.Second
	} else if (spent || kind == LimitPrimary) && !quota.Reset.IsZero() {
		rest = quota.Reset.Sub(serverTime(header, now))
	}
	if until := now.Add(min(max(rest, time.Second), longestRest)); until.After(m.limit.Until) {
		m.limit = RateLimitError{Limit: kind, Until: until}
	}
	m.limit.Left = m.limit.Until.Sub(now)
	return new(m.limit)
}

func serverTime(header http.Header, now time.Time) time.Time {
	if date, err := http.ParseTime(header.Get("Date")); err == nil && date.Sub(now).Abs() > tolerableSkew {
		return date
	}
	return now
}
