package github

import (
	"crypto/rand"
	"net/http"
	"strings"
	"time"
)

// TokenOptions limit a token. The zero value is a classic token with the scopes repo, workflow and read:org.
type TokenOptions struct {
	// Expires is when the token stops working. Zero means never.
	Expires time.Time
	// FineGrained makes a token that, whatever it is granted, reads neither check runs nor private attachments.
	FineGrained bool
	// ReadOnly refuses every write.
	ReadOnly bool
	// NoChecks, NoStatuses and NoActions each refuse one of the APIs of CI.
	NoChecks, NoStatuses, NoActions bool
	// NoMembers refuses to show an organisation's teams, to ask one for a review, or to list a repository's collaborators.
	NoMembers bool
	// NoWorkflows refuses a push that brings a workflow file which no branch has.
	NoWorkflows bool
}

type token struct {
	TokenOptions
	value        string
	user         *User
	installation *installation
}

// NewToken returns another personal token of the account.
func (u *User) NewToken(opts TokenOptions) string {
	defer u.s.lock()()
	prefix := "ghp"
	if opts.FineGrained || opts.NoChecks { // a classic token cannot be denied check runs
		prefix, opts.FineGrained, opts.NoChecks = "github_pat", true, true
	}
	return u.s.addToken(u, prefix, opts).value
}

// RevokeToken makes a token answer 401.
func (s *Server) RevokeToken(value string) {
	defer s.lock()()
	delete(s.tokens, value)
}

func (s *Server) addToken(u *User, prefix string, opts TokenOptions) *token {
	t := &token{TokenOptions: opts, user: u, value: prefix + "_" + (rand.Text() + rand.Text())[:36]}
	s.tokens[t.value] = t
	return t
}

// validToken returns nil for a token that is unknown, revoked or expired.
func (s *Server) validToken(value string) *token {
	t := s.tokens[value]
	if t == nil || t.user.deleted || !t.Expires.IsZero() && time.Now().After(t.Expires) {
		return nil
	}
	return t
}

// role returns what the token's holder may do in r.
func (t *token) role(r *Repo) Role {
	if t.installation != nil && t.installation.covers(r) {
		return Write
	}
	return r.role(t.user)
}

func (t *token) sees(r *Repo) bool { return r != nil && !r.deleted && t.role(r) >= Read }

func (t *token) classic() bool { return t.installation == nil && !t.FineGrained }

// lacks names the permission that a request needs and the token has not, as GitHub's header does.
func (t *token) lacks(r Request) string {
	switch {
	case t.NoChecks && strings.Contains(r.Route, "/check-runs"):
		return "checks=read"
	case t.NoStatuses && strings.HasSuffix(r.Route, "/status"):
		return "statuses=read"
	case t.NoActions && strings.Contains(r.Route, "/actions/"):
		return "actions=read"
	case t.NoMembers && strings.Contains(r.Route, "/teams/"):
		return "members=read"
	case t.ReadOnly && r.Write:
		return "issues=write; pull_requests=write"
	}
	return ""
}

func (t *token) describe(h http.Header) {
	if t.installation == nil && !t.Expires.IsZero() {
		h.Set("GitHub-Authentication-Token-Expiration", t.Expires.UTC().Format("2006-01-02 15:04:05 MST"))
	}
}
