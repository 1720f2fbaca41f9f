package github

import "strings"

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
	teams   []*team
	budgets map[string]*budget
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

// Delete removes the account. What it wrote stays: by "ghost" in REST, and by
// nobody in GraphQL.
func (u *User) Delete() {
	defer u.s.lock()()
	u.deleted = true
	delete(u.s.users, strings.ToLower(u.Login))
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

// Rename gives the account another login, and frees the one that it had.
func (u *User) Rename(login string) {
	defer u.s.lock()()
	delete(u.s.users, strings.ToLower(u.Login))
	u.Login, u.s.users[strings.ToLower(login)] = login, u
}
