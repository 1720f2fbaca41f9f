package github

import (
	"cmp"
	"maps"
	"strings"
	"time"
)

// RepoOptions describe a new repository.
type RepoOptions struct {
	// Files are the first commit. The default is a README.
	Files Files
	// DefaultBranch defaults to main.
	DefaultBranch string
	// Labels exist from the start. Others come into being when first applied.
	Labels []string
	// Empty leaves the repository without any commit.
	Empty bool
	// Private hides the repository from accounts without a role.
	Private bool
	// Anonymous lets git fetch without credentials, as GitHub does, unless the
	// repository is private.
	Anonymous bool
	// NoDrafts refuses draft pull requests.
	NoDrafts bool
	// NoIssues turns the issue tracker off.
	NoIssues bool
}

// Repo is a repository. It costs no file until its git content is needed.
type Repo struct {
	ID int64

	s        *Server
	opts     RepoOptions
	owner    *User
	name     string
	parent   *Repo
	created  time.Time
	archived bool
	deleted  bool
	onDisk   bool
	answers  map[string]string // of git, for recall
	roles    map[*User]Role
	labels   []*label
	issues   []*Issue // number n is at n-1, pull requests included
	rules    []Rule
	hooks    []hookJSON
	checks   []*check
	statuses []commitStatus
	runs     []*workflowRun
	lfs      map[string]lfsObject // by oid
}

type label struct {
	id                       int64
	name, color, description string
}

// AddRepo creates "owner/name". An unknown owner becomes an organisation.
func (s *Server) AddRepo(fullName string, opts RepoOptions) *Repo {
	defer s.lock()()
	return s.addRepo(fullName, opts)
}

func (s *Server) addRepo(fullName string, opts RepoOptions) *Repo {
	opts.DefaultBranch = cmp.Or(opts.DefaultBranch, "main")
	opts.Files = maps.Clone(opts.Files)
	r := &Repo{
		ID: s.nextID() - 1<<32, s: s, opts: opts, created: s.now(),
		roles: map[*User]Role{}, lfs: map[string]lfsObject{}, answers: map[string]string{},
	}
	r.rename(fullName)
	for _, name := range opts.Labels {
		r.ensureLabel(name)
	}
	s.repos = append(s.repos, r)
	s.reposByID[r.ID] = r
	return r
}

// FullName returns "owner/name".
func (r *Repo) FullName() string {
	defer r.s.lock()()
	return r.fullName()
}

// CloneURL returns the repository's git address.
func (r *Repo) CloneURL() string {
	defer r.s.lock()()
	return r.htmlURL() + ".git"
}

// Grant sets an account's role.
func (r *Repo) Grant(u *User, role Role) {
	defer r.s.lock()()
	r.roles[u] = role
}

// Revoke takes an account's role and makes the repository private, so that it
// answers that account with 404.
func (r *Repo) Revoke(u *User) {
	defer r.s.lock()()
	r.roles[u] = None
	r.opts.Private = true
}

// Rename renames the repository, or transfers it if the owner differs. The old
// name redirects until another repository takes it.
func (r *Repo) Rename(fullName string) {
	defer r.s.lock()()
	r.rename(fullName)
}

// SetArchived makes the repository read-only, or writable again.
func (r *Repo) SetArchived(archived bool) {
	defer r.s.lock()()
	r.archived = archived
}

// Delete removes the repository and frees its name.
func (r *Repo) Delete() {
	defer r.s.lock()()
	r.deleted = true
	maps.DeleteFunc(r.s.reposByName, func(_ string, other *Repo) bool { return other == r })
}

// Labels returns the names of the labels that the repository defines.
func (r *Repo) Labels() []string {
	defer r.s.lock()()
	return labelNames(r.labels)
}

func (r *Repo) rename(fullName string) {
	owner, name, ok := strings.Cut(fullName, "/")
	if !ok {
		r.s.failf("%q is not of the form owner/name", fullName)
	}
	if other := r.s.repo(fullName); other != nil && other != r && other.isNamed(fullName) {
		r.s.failf("the repository %s exists already", fullName)
	}
	r.owner, r.name = r.s.owner(owner), name
	r.s.reposByName[strings.ToLower(fullName)] = r
}

func (s *Server) repo(fullName string) *Repo { return s.reposByName[strings.ToLower(fullName)] }

func (r *Repo) fullName() string             { return r.owner.Login + "/" + r.name }
func (r *Repo) isNamed(fullName string) bool { return strings.EqualFold(r.fullName(), fullName) }
func (r *Repo) htmlURL() string              { return r.s.URL + "/" + r.fullName() }

// grantedRole leaves out the read access that everybody has to what is public.
func (r *Repo) grantedRole(u *User) Role {
	if role, ok := r.roles[u]; ok {
		return role
	}
	if u == r.owner {
		return Admin
	}
	return r.owner.members[u]
}

func (r *Repo) role(u *User) Role {
	if r.opts.Private {
		return r.grantedRole(u)
	}
	return max(r.grantedRole(u), Read)
}

func (r *Repo) ensureLabel(name string) *label {
	l := findLabel(r.labels, name)
	if l == nil {
		l = &label{id: r.s.nextID(), name: name, color: "ededed"}
		r.labels = append(r.labels, l)
	}
	return l
}

func findLabel(labels []*label, name string) *label {
	return find(labels, func(l *label) bool { return strings.EqualFold(l.name, name) })
}

func labelNames(labels []*label) []string {
	return mapped(labels, func(l *label) string { return l.name })
}
