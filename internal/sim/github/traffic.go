package github

import (
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"sync"
	"time"
)

// Names of the routes that tests most often watch. Any other REST route is
// named the same way: its method, and its path in GitHub's OpenAPI description.
const (
	RouteListIssues    = "GET /repos/{owner}/{repo}/issues"
	RouteCreateIssue   = "POST /repos/{owner}/{repo}/issues"
	RouteGetIssue      = "GET /repos/{owner}/{repo}/issues/{issue_number}"
	RouteUpdateIssue   = "PATCH /repos/{owner}/{repo}/issues/{issue_number}"
	RouteListComments  = "GET /repos/{owner}/{repo}/issues/{issue_number}/comments"
	RouteCreateComment = "POST /repos/{owner}/{repo}/issues/{issue_number}/comments"
	RouteRemoveLabel   = "DELETE /repos/{owner}/{repo}/issues/{issue_number}/labels/{name}"
	RouteCreatePull    = "POST /repos/{owner}/{repo}/pulls"
	RouteGetPull       = "GET /repos/{owner}/{repo}/pulls/{pull_number}"
	RouteUpdatePull    = "PATCH /repos/{owner}/{repo}/pulls/{pull_number}"
	RouteUpdateBranch  = "PUT /repos/{owner}/{repo}/pulls/{pull_number}/update-branch"
	RouteCreateReview  = "POST /repos/{owner}/{repo}/pulls/{pull_number}/reviews"
	RouteReply         = "POST /repos/{owner}/{repo}/pulls/{pull_number}/comments/{comment_id}/replies"
	RouteGraphQL       = "graphql"
	RouteGitRefs       = "git refs" // the first request of both a fetch and a push
	RouteGitFetch      = "git fetch"
	RouteGitPush       = "git push"
	RouteLFSBatch      = "lfs batch"
	RouteLFSDownload   = "lfs download"
	RouteDownload      = "download" // an attachment or a job's log
	RouteWeb           = "web"      // a page, or a step of signing in
)

// Request is one request, as logged and as shown to hooks.
type Request struct {
	Method string
	// Path is the escaped path with the query.
	Path string
	// Route is like the Route constants, or empty if nothing is served there.
	Route string
	// Login is the token's account, or empty without a valid token.
	Login string
	// HasCredential is true if there was an Authorization header, valid or not.
	HasCredential bool
	// Body is left empty for git.
	Body string
	// Write is true for REST writes to a repository, GraphQL mutations and pushes.
	Write bool
	// Status is 0 in a hook, and in the log if no answer was sent.
	Status int
	// Time is when the request arrived, by the real clock.
	Time time.Time
}

// Exchange is a request with the simulator's own reply, before any fault.
type Exchange struct {
	Request
	HTTP *http.Request
	// Params holds the values of the route's placeholders.
	Params      map[string]string
	ReplyHeader http.Header
	Reply       []byte
}

// Fault says what happens to one request. The zero value changes nothing.
type Fault struct {
	// Before runs before the request is applied, and After once it has been but
	// before the client hears of it. Both may use the Server.
	Before, After func()
	// Status, Header and Body replace the reply if Status is set.
	Status int
	Header http.Header
	Body   string
	// Drop closes the connection without a reply.
	Drop bool
	// Hang sends nothing until the client gives up.
	Hang bool
	// Apply makes the request take effect in spite of Status, Drop or Hang.
	Apply bool
}

func (f Fault) replacesReply() bool { return f.Status != 0 || f.Drop || f.Hang }

// PrimaryLimit answers 403 with an allowance that is spent until reset.
func PrimaryLimit(reset time.Time) Fault {
	return Fault{Status: http.StatusForbidden, Header: spent(restResource, reset), Body: primaryLimitBody}
}

// GraphQLLimit answers 200 with GraphQL's error for a spent allowance.
func GraphQLLimit(reset time.Time) Fault {
	return Fault{Status: http.StatusOK, Header: spent(graphQLResource, reset), Body: graphQLLimitBody}
}

// UndefinedField answers as an older server does, whose GraphQL schema lacks a field.
func UndefinedField(typeName, field string) Fault {
	const body = `{"errors":[{"path":["query",%[2]q],"extensions":{"code":"undefinedField","typeName":%[1]q,"fieldName":%[2]q},` +
		`"message":"Field '%[2]s' doesn't exist on type '%[1]s'"}]}`
	return Fault{Status: http.StatusOK, Body: fmt.Sprintf(body, typeName, field)}
}

// SecondaryLimit answers 429 with Retry-After.
func SecondaryLimit(wait time.Duration) Fault {
	return Fault{
		Status: http.StatusTooManyRequests,
		Header: http.Header{"Retry-After": {strconv.Itoa(int(wait.Seconds()))}},
		Body: fmt.Sprintf(`{"message":"You have exceeded a secondary rate limit.","documentation_url":%q}`,
			docsURL+"/overview/rate-limits-for-the-rest-api#about-secondary-rate-limits"),
	}
}

// traffic has its own lock, so that reading the log never waits for git.
type traffic struct {
	mu      sync.Mutex
	log     []Request
	hooks   []*func(Request) *Fault
	latency time.Duration
}

// Intercept shows every request to hook until stop is called. The first hook
// that returns a fault decides. Hooks run concurrently and may use the Server.
func (s *Server) Intercept(hook func(Request) *Fault) (stop func()) {
	t := &s.traffic
	t.mu.Lock()
	defer t.mu.Unlock()
	t.hooks = append(t.hooks, &hook)
	return func() {
		t.mu.Lock()
		defer t.mu.Unlock()
		t.hooks = filtered(t.hooks, func(h *func(Request) *Fault) bool { return h != &hook })
	}
}

// Once applies a fault to the next request of a route, and closes the channel
// when that request arrives. Fault{Status: 502, Apply: true} loses a reply.
func (s *Server) Once(route string, fault Fault) <-chan struct{} {
	others := []string{RouteGraphQL, RouteGitRefs, RouteGitFetch, RouteGitPush, RouteLFSBatch, RouteLFSDownload, RouteDownload, RouteWeb}
	if !slices.Contains(append(Routes(), others...), route) {
		s.failf("there is no route %q", route)
	}
	fired := make(chan struct{})
	var once sync.Once
	s.Intercept(func(r Request) (f *Fault) {
		if r.Route == route {
			once.Do(func() { f = &fault; close(fired) })
		}
		return f
	})
	return fired
}

// SetLatency delays every request.
func (s *Server) SetLatency(d time.Duration) {
	s.traffic.mu.Lock()
	defer s.traffic.mu.Unlock()
	s.traffic.latency = d
}

// Requests returns the log, oldest first: of the given routes, or else of all.
func (s *Server) Requests(routes ...string) []Request {
	s.traffic.mu.Lock()
	defer s.traffic.mu.Unlock()
	return filtered(s.traffic.log, func(r Request) bool { return len(routes) == 0 || slices.Contains(routes, r.Route) })
}

// Writes returns the logged requests that tried to change something.
func (s *Server) Writes() []Request {
	return filtered(s.Requests(), func(r Request) bool { return r.Write })
}

// ClearRequests empties the log.
func (s *Server) ClearRequests() {
	s.traffic.mu.Lock()
	defer s.traffic.mu.Unlock()
	s.traffic.log = nil
}

func (t *traffic) plan(r Request) (Fault, time.Duration) {
	t.mu.Lock()
	hooks, latency := t.hooks, t.latency
	t.mu.Unlock()
	for _, hook := range hooks {
		if fault := (*hook)(r); fault != nil {
			return *fault, latency
		}
	}
	return Fault{}, latency
}

func (t *traffic) record(r Request) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.log = append(t.log, r)
}
