package github

import (
	"net/http"
	"strconv"
	"time"
)

const (
	restResource    = "core"
	graphQLResource = "graphql"

	primaryLimitBody = `{"message":"API rate limit exceeded.","documentation_url":"` + docsURL + `"}`
	graphQLLimitBody = `{"errors":[{"type":"RATE_LIMITED","message":"API rate limit exceeded."}]}`
)

// budget is an account's allowance for one API, shared by all its tokens.
type budget struct {
	resource    string
	limit, used int
	reset       time.Time
}

// RateUsed returns how much of this hour's allowances the account has spent.
func (u *User) RateUsed() (rest, graphQL int) {
	defer u.s.lock()()
	return u.budget(restResource).used, u.budget(graphQLResource).used
}

// SetRateRemaining leaves the account that much of each allowance until reset.
func (u *User) SetRateRemaining(remaining int, reset time.Time) {
	defer u.s.lock()()
	for _, resource := range []string{restResource, graphQLResource} {
		b := u.budget(resource)
		b.used, b.reset = b.limit-remaining, reset.Truncate(time.Second)
	}
}

func (u *User) budget(resource string) *budget {
	b := u.budgets[resource]
	if b == nil || !time.Now().Before(b.reset) {
		b = &budget{resource: resource, limit: u.s.opts.RateLimit, reset: time.Now().Add(time.Hour).Truncate(time.Second)}
		u.budgets[resource] = b
	}
	return b
}

func (b *budget) remaining() int { return max(b.limit-b.used, 0) }

func (b *budget) describe(h http.Header) {
	h.Set("X-RateLimit-Limit", strconv.Itoa(b.limit))
	h.Set("X-RateLimit-Remaining", strconv.Itoa(b.remaining()))
	h.Set("X-RateLimit-Used", strconv.Itoa(b.used))
	h.Set("X-RateLimit-Reset", strconv.FormatInt(b.reset.Unix(), 10))
	h.Set("X-RateLimit-Resource", b.resource)
}

func spent(resource string, reset time.Time) http.Header {
	h := http.Header{}
	(&budget{resource: resource, limit: 5000, used: 5000, reset: reset}).describe(h)
	return h
}
