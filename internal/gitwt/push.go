package gitwt

import (
	"context"
	"errors"
	"fmt"
	"strings"
)

// Push moves a branch of the remote from start to sha, which must descend from
// it. An empty start means that the branch must not exist. If the branch
// already contains sha, the push is done.
//
// A refusal is ErrMoved, ErrDefaultBranch, ErrNotDescendant, ErrRules, ErrSecret,
// ErrPrivateEmail, ErrArchived, ErrAccess or a *WorkflowError.
func (s *Store) Push(ctx context.Context, remote Remote, sha, branch, start string) error {
	if err := errors.Join(checkSHAs(sha), checkBranch(branch)); err != nil {
		return err
	}
	if err := s.Mirror(remote.RepoID).push(ctx, remote, sha, "refs/heads/"+branch, start); err != nil {
		return fmt.Errorf("push to %s: %w", branch, err)
	}
	return nil
}

func (m *Mirror) push(ctx context.Context, remote Remote, sha, ref, start string) error {
	if done, err := m.lookBeforePush(ctx, remote, sha, ref, start); done || err != nil {
		return err
	}
	if start != "" {
		if descends, err := m.IsAncestor(ctx, start, sha); err != nil {
			return err
		} else if !descends {
			return ErrNotDescendant
		}
	}
	// Without the lease, a push would undo a person's rewind of the branch.
	report, err := m.run(ctx, command{remote: &remote, args: []string{
		"push", "--porcelain", "--no-verify", "--force-with-lease=" + ref + ":" + start, remote.URL, sha + ":" + ref,
	}})
	failure, ok := errors.AsType[*gitError](err)
	if !ok {
		return err
	}
	// Servers word a lost race in many ways, and a reply can be lost: look again.
	if done, err := m.lookBeforePush(ctx, remote, sha, ref, start); done || errors.Is(err, ErrMoved) {
		return err
	}
	return classifyPush(string(report), failure)
}

// lookBeforePush reports whether the remote's ref contains sha. If it does not,
// the error says why sha may not be pushed there.
func (m *Mirror) lookBeforePush(ctx context.Context, remote Remote, sha, ref, start string) (bool, error) {
	out, err := m.run(ctx, command{remote: &remote, args: []string{"ls-remote", "--symref", remote.URL, "HEAD", ref}})
	if err != nil {
		return false, err
	}
	var head, defaultRef string
	for line := range strings.SplitSeq(string(out), "\n") {
		value, name, _ := strings.Cut(line, "\t")
		if target, symbolic := strings.CutPrefix(value, "ref: "); symbolic && name == "HEAD" {
			defaultRef = target
		} else if name == ref {
			head = value
		}
	}
	switch {
	case defaultRef == "":
		return false, fmt.Errorf("%w: the remote names no default branch", ErrNoBranch)
	case ref == defaultRef:
		return false, ErrDefaultBranch
	case head == sha:
		return true, nil
	case head == start:
		return false, nil
	case head == "":
		return false, ErrMoved
	}
	if _, err := m.store.FetchCommit(ctx, remote, head); errors.Is(err, ErrNoCommit) {
		return false, ErrMoved
	} else if err != nil {
		return false, err
	}
	if contained, err := m.IsAncestor(ctx, sha, head); contained || err != nil {
		return contained, err
	}
	return false, ErrMoved
}

// CheckPush returns ErrAccess if the token may not push. It sends nothing, so
// it learns nothing of the repository's rules. sha is any commit of the mirror.
func (s *Store) CheckPush(ctx context.Context, remote Remote, sha string) error {
	if err := checkSHAs(sha); err != nil {
		return err
	}
	_, err := s.Mirror(remote.RepoID).run(ctx, command{remote: &remote, args: []string{
		"push", "--dry-run", "--no-verify", remote.URL, sha + ":refs/heads/factory-dry-run-" + sha,
	}})
	return err
}
