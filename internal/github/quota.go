package github

import (
	"cmp"
	"errors"
	"net/http"
	"slices"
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

// Quota is the state of an hourly rate limit, as GitHub last reported it.
type Quota struct {
	// Credential is "default", an owner's login, or the login and " (read)".
	Credential string
	// Resource is REST or GraphQL.
	Resource         string
	Limit, Remaining int
	Reset            time.Time
}

// Quotas returns the last seen quota of each credential and resource. A host
// without rate limits has none.
func (h *Hub) Quotas() []Quota {
	var all []Quota
	for _, key := range h.keys.all() {
		key.meter.mu.Lock()
		for _, quota := range key.meter.quotas {
			quota.Credential = key.name
			all = append(all, quota)
		}
		key.meter.mu.Unlock()
	}
	slices.SortFunc(all, func(a, b Quota) int {
		return cmp.Or(cmp.Compare(a.Credential, b.Credential), cmp.Compare(a.Resource, b.Resource))
	})
	return all
}

// The resources that have a quota.
const (
	REST    = "core"
	GraphQL = "graphql"
)

// Thrift is how long background reading should rest for each point that it
// spends on an owner's repositories. It is zero until four fifths of the quota are gone.
func (h *Hub) Thrift(owner, resource string) time.Duration {
	key := h.keys.forOwner(owner)
	if resource == GraphQL {
		key = h.keys.forReading(owner)
	}
	key.meter.mu.Lock()
	defer key.meter.mu.Unlock()
	return key.meter.quotas[resource].thrift(h.now())
}

// thrift spreads a quarter of what remains until the reset, and leaves the rest to work in progress.
func (q Quota) thrift(now time.Time) time.Duration {
	if q.Remaining >= q.Limit/5 {
		return 0
	}
	return min(max(q.Reset.Sub(now), 0), time.Hour) / time.Duration(max(q.Remaining/4, 1))
}

// Limited returns the rate limits that hold for some credentials while others go on.
func (h *Hub) Limited() (limits []RateLimitError) {
	for _, key := range h.keys.all() {
		limit, ok := errors.AsType[*RateLimitError](h.keys.attribute(key.meter.blocked(h.now()), key))
		if ok && limit.Credential != "" {
			limits = append(limits, *limit)
		}
	}
	return limits
}

// Expiry is the end of a token's life.
type Expiry struct {
	// Credential is named as in Quota.
	Credential string
	At         time.Time
}

// TokenExpiry returns the earliest expiry that GitHub has reported for a
// configured token, if any. An App's tokens renew themselves and do not count.
func (h *Hub) TokenExpiry() (first Expiry, ok bool) {
	for _, key := range h.keys.all() {
		key.meter.mu.Lock()
		at := key.meter.expiry
		key.meter.mu.Unlock()
		if key.installation == nil && !at.IsZero() && (!ok || at.Before(first.At)) {
			first, ok = Expiry{Credential: key.name, At: at}, true
		}
	}
	return first, ok
}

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
		m.quotas[quota.Resource] = quota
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
	return new(m.limit)
}

func serverTime(header http.Header, now time.Time) time.Time {
	if date, err := http.ParseTime(header.Get("Date")); err == nil && date.Sub(now).Abs() > tolerableSkew {
		return date
	}
	return now
}
