package github

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
)

// Files maps paths to their content. Content that starts with "#!" is
// committed as executable.
type Files map[string]string

// Deleted is the content that removes a file.
const Deleted = "\x00deleted"

const submodulePrefix = "\x00submodule "

// Submodule is the content that makes a path a gitlink to a commit. Its entry
// in .gitmodules is up to the caller.
func Submodule(sha string) string { return submodulePrefix + sha }

// Commit is one commit, as read back from a repository.
type Commit struct {
	SHA, Author, Email, Message string
}

// Commit adds a commit to a branch and returns its SHA. A new branch starts
// from the default branch.
func (r *Repo) Commit(by *User, branch, message string, files Files) string {
	defer r.s.lock()()
	parent := r.resolve(branchRef(branch))
	if parent == "" {
		parent = r.resolve(branchRef(r.opts.DefaultBranch))
	}
	sha := r.commit(by, branch, parent, message, files)
	r.followBranches(by)
	return sha
}

// ForcePush points a branch, new or not, at any commit of the repository.
func (r *Repo) ForcePush(by *User, branch, rev string) {
	defer r.s.lock()()
	r.git("update-ref", branchRef(branch), rev)
	r.followBranches(by)
}

// Tag puts an annotated tag on a branch or commit.
func (r *Repo) Tag(name, rev string) {
	defer r.s.lock()()
	r.git("-c", "user.name="+r.owner.Login, "-c", "user.email="+r.owner.email(), "tag", "--annotate", "--message="+name, "--", name, rev)
}

// DeleteBranch removes a branch, which closes its pull requests.
func (r *Repo) DeleteBranch(by *User, branch string) {
	defer r.s.lock()()
	r.git("update-ref", "-d", branchRef(branch))
	r.followBranches(by)
}

// Empty removes every branch.
func (r *Repo) Empty() {
	defer r.s.lock()()
	for _, branch := range r.branches() {
		r.git("update-ref", "-d", branchRef(branch))
	}
	r.followBranches(r.owner)
}

// Fork copies the repository's branches into one of by's own.
func (r *Repo) Fork(by *User) *Repo {
	defer r.s.lock()()
	fork := r.s.addRepo(by.Login+"/"+r.name, RepoOptions{Empty: true, DefaultBranch: r.opts.DefaultBranch})
	fork.parent = r
	fork.git("fetch", "--quiet", r.gitDir(), "refs/heads/*:refs/heads/*")
	return fork
}

// Branches returns the names of all branches, sorted.
func (r *Repo) Branches() []string {
	defer r.s.lock()()
	return r.branches()
}

// Head returns the SHA of a branch, or "" if there is no such branch.
func (r *Repo) Head(branch string) string {
	defer r.s.lock()()
	return r.resolve(branchRef(branch))
}

// File returns a file's content at a branch or commit, and whether it exists.
func (r *Repo) File(rev, path string) (string, bool) {
	defer r.s.lock()()
	return r.tryGit("", "cat-file", "blob", rev+":"+path)
}

// Log returns the commits of a revision or range, such as "main..topic",
// newest first.
func (r *Repo) Log(revs string) []Commit {
	defer r.s.lock()()
	return r.log(revs)
}

func (r *Repo) log(revs string) []Commit {
	var commits []Commit
	for entry := range strings.SplitSeq(r.git("log", "-z", "--format=%H%n%an%n%ae%n%B", revs, "--"), "\x00") {
		if f := strings.SplitN(entry, "\n", 4); len(f) == 4 {
			commits = append(commits, Commit{SHA: f[0], Author: f[1], Email: f[2], Message: strings.TrimSpace(f[3])})
		}
	}
	return commits
}

func branchRef(branch string) string { return "refs/heads/" + branch }

func (r *Repo) branches() []string {
	return strings.Fields(r.git("for-each-ref", "--format=%(refname:lstrip=2)", "refs/heads"))
}

var fullSHA = regexp.MustCompile(`^[0-9a-f]{40}$`)

// resolve returns the SHA of the commit that rev names, or "".
func (r *Repo) resolve(rev string) string {
	args := []string{"rev-parse", "--quiet", "--verify", "--end-of-options", rev + "^{commit}"}
	if fullSHA.MatchString(rev) {
		out, _ := r.recall(args...)
		return strings.TrimSpace(out)
	}
	out, _ := r.tryGit("", args...)
	return strings.TrimSpace(out)
}

func (r *Repo) isAncestor(older, newer string) bool {
	_, ok := r.recall("merge-base", "--is-ancestor", older, newer)
	return ok
}

// commit uses fast-import, which needs one process and no working tree.
func (r *Repo) commit(by *User, branch, parent, message string, files Files) string {
	var in strings.Builder
	fmt.Fprintf(&in, "commit %s\nmark :1\ncommitter %s <%s> %d +0000\ndata %d\n%s\n",
		branchRef(branch), by.Login, by.email(), r.s.now().Unix(), len(message), message)
	if parent != "" {
		fmt.Fprintf(&in, "from %s\n", parent)
	}
	quote := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`)
	for _, path := range slices.Sorted(maps.Keys(files)) {
		content, mode := files[path], "100644"
		if content == Deleted {
			fmt.Fprintf(&in, "D \"%s\"\n", quote.Replace(path))
			continue
		}
		if sha, ok := strings.CutPrefix(content, submodulePrefix); ok {
			fmt.Fprintf(&in, "M 160000 %s \"%s\"\n", sha, quote.Replace(path))
			continue
		}
		if strings.HasPrefix(content, "#!") {
			mode = "100755"
		}
		fmt.Fprintf(&in, "M %s inline \"%s\"\ndata %d\n%s\n", mode, quote.Replace(path), len(content), content)
	}
	in.WriteString("\nget-mark :1\n")
	out, ok := r.tryGit(in.String(), "fast-import", "--quiet")
	if !ok {
		r.s.failf("commit to %s of %s: git refused the branch name, a path or a submodule's SHA", branch, r.fullName())
	}
	return strings.TrimSpace(out)
}

func (u *User) email() string { return fmt.Sprintf("%d+%s@users.noreply.github.com", u.ID, u.Login) }
