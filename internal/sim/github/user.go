package github

import (
	"crypto/rand"
	"strings"
	"time"
)

// Role is what an account may do in a repository.
type Role int

// The roles, from least to most.
const (
	None Role = iota
	Read
	Triage
	Write
	Maintain
	Admin
)

// String returns GitHub's name for the role.
func (r Role) String() string {
	return [...]string{"none", "read", "triage", "write", "maintain", "admin"}[r]
}

const (
	kindUser = "User"
	kindBot  = "Bot"
	kindOrg  = "Organization"
)

// User is an account: a person, a bot or an organisation.
type User struct {
	ID    int64
	Login string
	// Token is a personal token without limits. Only people have one.
	Token string

	s       *Server
	kind    string
	deleted bool
	members map[*User]Role // roles in all of this account's repositories
	budgets map[string]*budget
}

// TokenOptions limit a token.
type TokenOptions struct {
	// Expires is when the token stops working. Zero means never.
	Expires time.Time
	// ReadOnly refuses every write.
	ReadOnly bool
	// NoChecks refuses the Checks API, as for a fine-grained token.
	NoChecks bool
	// NoActions refuses the Actions API.
	NoActions bool
}

type token struct {
	TokenOptions
	value        string
	user         *User
	installation *installation
}

// AddUser creates a person.
func (s *Server) AddUser(login string) *User {
	defer s.lock()()
	u := s.addAccount(login, kindUser)
	u.Token = s.addToken(u, "ghp", TokenOptions{}).value
	return u
}

// AddBot creates the account name[bot].
func (s *Server) AddBot(name string) *User {
	defer s.lock()()
	return s.addAccount(name+"[bot]", kindBot)
}

// Org returns an organisation, creating it if need be.
func (s *Server) Org(login string) *User {
	defer s.lock()()
	return s.owner(login)
}

// Grant gives member a role in all of u's repositories, future ones included.
func (u *User) Grant(member *User, role Role) {
	defer u.s.lock()()
	u.members[member] = role
}

// NewToken returns another personal token of the account.
func (u *User) NewToken(opts TokenOptions) string {
	defer u.s.lock()()
	prefix := "ghp"
	if opts.NoChecks {
		prefix = "github_pat"
	}
	return u.s.addToken(u, prefix, opts).value
}

// Delete removes the account. What it wrote stays: by "ghost" in REST, and by
// nobody in GraphQL.
func (u *User) Delete() {
	defer u.s.lock()()
	u.deleted = true
	delete(u.s.users, strings.ToLower(u.Login))
}

// RevokeToken makes a token answer 401.
func (s *Server) RevokeToken(value string) {
	defer s.lock()()
	delete(s.tokens, value)
}

func (s *Server) user(login string) *User { return s.users[strings.ToLower(login)] }

func (s *Server) owner(login string) *User {
	if u := s.user(login); u != nil {
		return u
	}
	return s.addAccount(login, kindOrg)
}

func (s *Server) addAccount(login, kind string) *User {
	if s.user(login) != nil {
		s.failf("the account %s exists already", login)
	}
	u := &User{
		// GraphQL's databaseId of an account has 32 bits.
		ID: s.nextID() - 1<<32, Login: login, s: s, kind: kind,
		members: map[*User]Role{}, budgets: map[string]*budget{},
	}
	s.users[strings.ToLower(login)] = u
	return u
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
