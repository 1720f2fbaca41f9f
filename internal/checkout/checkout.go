// Package checkout puts an item's work on a branch of a person's own clone. It runs that
// person's git, with their settings and credentials, and never discards anything of theirs.
package checkout

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"strings"

	"github.com/atelier-works/factory/internal/view"
)

// Result is where the work has been put.
type Result struct {
	Dir    string `json:"dir"`
	Branch string `json:"branch"`
	SHA    string `json:"sha"`
	Pushed bool   `json:"pushed"`
}

// Into checks the work out in dir, which is cloned first if it is missing or empty.
func Into(ctx context.Context, dir string, source view.Checkout) (Result, error) {
	c, err := open(ctx, dir, source)
	if err != nil {
		return Result{}, err
	}
	result := Result{Dir: dir, Pushed: source.Pull != 0}
	remote, named := c.remoteOf(ctx, source)
	var upstream string
	if result.Pushed {
		result.SHA, upstream, err = c.fetchPull(ctx, remote, source.Pull)
	} else {
		result.SHA, err = c.fetchBundle(ctx, remote, source.Bundle)
	}
	if err != nil {
		return result, err
	}
	if !named && !c.succeeds(ctx, "merge-base", "HEAD", result.SHA) {
		return result, fmt.Errorf("%s is not a clone of %s; give the path of one, or of a new directory", dir, source.Repo)
	}
	result.Branch = cmp.Or(upstream, fmt.Sprintf("factory/item-%d", source.ItemID))
	if err := c.switchTo(ctx, result.Branch, result.SHA); err != nil || upstream == "" {
		return result, err
	}
	if c.succeeds(ctx, "config", "branch."+upstream+".remote") {
		return result, nil
	}
	if _, err := c.git(ctx, "config", "branch."+upstream+".remote", remote); err != nil {
		return result, err
	}
	_, err = c.git(ctx, "config", "branch."+upstream+".merge", "refs/heads/"+upstream)
	return result, err
}

// clone is the directory in which git runs.
type clone string

func open(ctx context.Context, dir string, source view.Checkout) (clone, error) {
	if entries, err := os.ReadDir(dir); errors.Is(err, fs.ErrNotExist) || err == nil && len(entries) == 0 {
		_, err := clone(".").git(ctx, "clone", "--quiet", "--", source.CloneURL, dir)
		return clone(dir), err
	}
	if _, err := clone(dir).git(ctx, "rev-parse", "--show-toplevel"); err != nil {
		return "", fmt.Errorf("%w; run this in a clone of %s, or give the path of one or of a new directory", err, source.Repo)
	}
	return clone(dir), nil
}

// remoteOf prefers a remote of the clone to the repository's address, since that is how this person reaches it.
func (c clone) remoteOf(ctx context.Context, source view.Checkout) (remote string, named bool) {
	settings, _ := c.git(ctx, "config", "--get-regexp", `^remote\..*\.url$`) // it fails if there is none
	for setting := range strings.Lines(settings) {
		key, address, _ := strings.Cut(strings.TrimSpace(setting), " ")
		path := strings.TrimSuffix(strings.TrimRight(strings.ReplaceAll(strings.ToLower(address), ":", "/"), "/"), ".git")
		if strings.HasSuffix(path, "/"+strings.ToLower(source.Repo)) {
			return strings.TrimSuffix(strings.TrimPrefix(key, "remote."), ".url"), true
		}
	}
	return source.CloneURL, false
}

// fetchPull returns a pull request's head, and its branch unless that is in a fork, deleted or in doubt.
func (c clone) fetchPull(ctx context.Context, remote string, number int) (sha, branch string, err error) {
	if sha, err = c.fetch(ctx, remote, fmt.Sprintf("refs/pull/%d/head", number)); err != nil {
		return "", "", err
	}
	heads, err := c.git(ctx, "ls-remote", "--heads", "--", remote)
	var branches []string
	for head := range strings.Lines(heads) {
		if name, found := strings.CutPrefix(strings.TrimSpace(head), sha+"\trefs/heads/"); found && !strings.HasPrefix(name, "-") {
			branches = append(branches, name)
		}
	}
	if err != nil || len(branches) != 1 {
		return sha, "", err
	}
	_, err = c.fetch(ctx, remote, "refs/heads/"+branches[0]) // for its remote-tracking branch
	return sha, branches[0], err
}

// fetchBundle first fetches the commits that the bundle builds on, if the clone lacks them.
func (c clone) fetchBundle(ctx context.Context, remote string, bundle []byte) (string, error) {
	header, _, _ := bytes.Cut(bundle, []byte("\n\n"))
	for line := range strings.Lines(string(header)) {
		needed, isPrerequisite := strings.CutPrefix(strings.TrimSpace(line), "-")
		if isPrerequisite && !c.succeeds(ctx, "cat-file", "-e", "--", needed) {
			if _, err := c.fetch(ctx, remote, needed); err != nil {
				return "", err
			}
		}
	}
	file, err := os.CreateTemp("", "factory-*.bundle")
	if err != nil {
		return "", err
	}
	defer os.Remove(file.Name())
	_, err = file.Write(bundle)
	if err = errors.Join(err, file.Close()); err != nil {
		return "", err
	}
	return c.fetch(ctx, file.Name(), "HEAD")
}

func (c clone) fetch(ctx context.Context, from, what string) (sha string, err error) {
	if _, err := c.git(ctx, "fetch", "--quiet", "--no-tags", "--no-recurse-submodules", "--", from, what); err != nil {
		return "", err
	}
	return c.git(ctx, "rev-parse", "FETCH_HEAD")
}

// switchTo creates a branch at a commit, or moves it forward to that. One that is ahead of it stays as it is.
func (c clone) switchTo(ctx context.Context, branch, sha string) (err error) {
	switch ref := "refs/heads/" + branch; {
	case !c.succeeds(ctx, "show-ref", "--verify", ref), c.succeeds(ctx, "merge-base", "--is-ancestor", ref, sha):
		_, err = c.git(ctx, "switch", "--quiet", "--force-create", branch, sha)
	case c.succeeds(ctx, "merge-base", "--is-ancestor", sha, ref):
		_, err = c.git(ctx, "switch", "--quiet", branch)
	default:
		err = fmt.Errorf("the branch %s has commits that the item's work, %.12s, lacks; "+
			"merge that commit, or rename the branch with `git branch -m` and run this again", branch, sha)
	}
	return err
}

func (c clone) succeeds(ctx context.Context, args ...string) bool {
	_, err := c.git(ctx, args...)
	return err == nil
}

// git runs no hooks, since a project may keep them among the files that an agent has edited.
func (c clone) git(ctx context.Context, args ...string) (string, error) {
	cmd := exec.CommandContext(ctx, "git", append([]string{"-C", string(c), "-c", "core.hooksPath=" + os.DevNull}, args...)...)
	out, err := cmd.Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return "", fmt.Errorf("git %s: %s", args[0], bytes.TrimSpace(exit.Stderr))
	}
	return strings.TrimSpace(string(out)), err
}
