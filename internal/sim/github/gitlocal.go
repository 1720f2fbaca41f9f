package github

import (
	"os/exec"
	"path/filepath"
)

// Clone makes a plain clone in dir, which is absent or empty, and checks out a
// branch, tag or commit. It sends no request, so the log and faults stay as they are.
func (r *Repo) Clone(rev, dir string) {
	defer r.s.lock()()
	sha := r.resolve(rev)
	if sha == "" {
		r.s.failf("clone %s: there is no commit %q", r.fullName(), rev)
	}
	if r.resolve(branchRef(rev)) == "" {
		rev = sha // the clone lacks some names, such as refs/pull/1/head
	}
	dir = r.s.absolute(dir)
	for _, args := range [][]string{
		{"clone", "--quiet", "--no-checkout", "--no-hardlinks", r.gitDir(), dir},
		{"-C", dir, "checkout", "--quiet", rev, "--"},
		{"-C", dir, "remote", "set-url", "origin", r.htmlURL() + ".git"},
	} {
		cmd := exec.Command("git", args...)
		cmd.Dir, cmd.Env = r.s.dir, r.s.gitEnv()
		if out, err := cmd.CombinedOutput(); err != nil {
			r.s.failf("clone %s into %s: %w: %s", r.fullName(), dir, err, out)
		}
	}
}

// absolute keeps the meaning of a caller's path for git, which runs in the simulator's directory.
func (s *Server) absolute(path string) string {
	abs, err := filepath.Abs(path)
	if err != nil {
		s.failf("locate %s: %w", path, err)
	}
	return abs
}
