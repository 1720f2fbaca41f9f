package github

import (
	"cmp"
	"errors"
	"slices"
	"time"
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

// Backoff is how long background reading should rest for each point that it
// spends on an owner's repositories. It is zero until four fifths of the quota are gone.
func (h *Hub) Backoff(owner, resource string) time.Duration {
	key := h.keys.forOwner(owner)
	if resource == GraphQL {
		key = h.keys.forReading(owner)
	}
	key.meter.mu.Lock()
	defer key.meter.mu.Unlock()
	return key.meter.quotas[resource].backoff(h.now())
}

// backoff spreads a quarter of what remains until the reset, and leaves the rest to work in progress.
func (q Quota) backoff(now time.Time) time.Duration {
	if q.Remaining >= q.Limit/5 {
		return 0
	}
	return min(max(q.Reset.Sub(now), 0), time.Hour) / time.Duration(max(q.Remaining/4, 1))
}

// Limited returns the rate limits that hold for some credentials while others go on.
func (h *Hub) Limited() (limits []RateLimitError) {
	for _, key := range h.keys.all() {
		limit, ok := errors.AsType[*RateLimitError](h.keys.nameLimited(key.meter.blocked(h.now()), key))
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
