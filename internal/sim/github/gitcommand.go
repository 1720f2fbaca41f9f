package github

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
)

// gitDir returns the bare repository, creating it on first use.
func (r *Repo) gitDir() string {
	dir := filepath.Join(r.s.dir, strconv.FormatInt(r.ID, 10))
	if r.onDisk {
		return dir
	}
	r.onDisk = true
	r.git("init", "--quiet", "--bare", "--template=", "--initial-branch="+r.opts.DefaultBranch)
	if !r.opts.Empty {
		files := r.opts.Files
		if len(files) == 0 {
			files = Files{"README.md": "# " + r.name + "\n"}
		}
		r.commit(r.owner, r.opts.DefaultBranch, "", "Initial commit", files)
	}
	return dir
}

// git runs a command that has to succeed and returns its trimmed output.
func (r *Repo) git(args ...string) string {
	out, err := r.gitCommand(args).Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		err = fmt.Errorf("%w: %s", err, exit.Stderr)
	}
	if err != nil {
		r.s.failf("git %s in %s: %w", strings.Join(args, " "), r.fullName(), err)
	}
	return strings.TrimSuffix(string(out), "\n")
}

// tryGit runs a command whose exit status is an answer.
func (r *Repo) tryGit(input string, args ...string) (string, bool) {
	cmd := r.gitCommand(args)
	cmd.Stdin = strings.NewReader(input)
	out, err := cmd.Output()
	if _, exited := errors.AsType[*exec.ExitError](err); err != nil && !exited {
		r.s.failf("run git: %w", err)
	}
	return string(out), err == nil
}

// recall is tryGit for a question about commits that are named by their SHAs. Clients
// poll, and a yes never changes, so git is asked only until it has said yes.
func (r *Repo) recall(args ...string) (string, bool) {
	question := strings.Join(args, "\x00")
	answer, ok := r.answers[question]
	if !ok {
		if answer, ok = r.tryGit("", args...); ok {
			r.answers[question] = answer
		}
	}
	return answer, ok
}

func (r *Repo) gitCommand(args []string) *exec.Cmd {
	cmd := exec.Command("git", args...)
	cmd.Dir = r.s.dir
	cmd.Env = append(r.s.gitEnv(), "GIT_DIR="+r.gitDir())
	return cmd
}

// gitEnv shuts out the configuration of the machine and its user.
func (s *Server) gitEnv() []string {
	return []string{
		"PATH=" + os.Getenv("PATH"),
		"GIT_CONFIG_NOSYSTEM=1",
		"GIT_CONFIG_GLOBAL=" + filepath.Join(s.dir, "gitconfig"),
	}
}
