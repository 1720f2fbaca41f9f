package pipeline

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"strings"

	"github.com/atelier-works/factory/internal/flow"
	"github.com/atelier-works/factory/internal/github"
	"github.com/atelier-works/factory/internal/gitwt"
	"github.com/atelier-works/factory/internal/post"
	"github.com/atelier-works/factory/internal/work"
)

// checkRules stops an item before it pays for a commit that its branch would refuse, whatever the change.
// The rules do not show who may bypass them, so a retry goes ahead.
func (s *Stages) checkRules(ctx context.Context, it work.Item, branch string) error {
	if it.Retries > 0 {
		return nil
	}
	rules, err := s.repo(it).BranchRules(ctx, branch)
	if err != nil {
		return nil // rules that cannot be read are met at the push
	}
	if rules.Signatures && s.Editor.SigningKey.IsZero() {
		return work.NewStop(work.NeedsHuman, work.AtStep, "signature_required", "The repository's rules require signed commits.",
			"Set FACTORY_SIGNING_KEY and restart factory, then run `factory retry {id}`.")
	}
	if pattern, refuses := rules.Refusing(branch, github.BranchName); refuses {
		return work.NewStop(work.NeedsHuman, work.Afresh, "push_refused", fmt.Sprintf("By the repository's rules, a branch's name %s.", pattern),
			"Set `branch_prefix` to fit, or let factory's account bypass the rule, then run `factory retry {id}`.")
	}
	return s.checkCommitEmail(ctx, it, rules, work.NeedsHuman)
}

func (s *Stages) checkCommitEmail(ctx context.Context, it work.Item, rules github.Rules, status work.Status) error {
	self, err := s.repo(it).Self(ctx)
	if err != nil {
		return err
	}
	email := cmp.Or(s.Config().Git.Email, self.Email)
	if pattern, refuses := rules.Refusing(email, github.AuthorEmail, github.CommitterEmail); refuses {
		return work.NewStop(status, work.Afresh, "push_refused",
			fmt.Sprintf("By the repository's rules, a commit's address %s, and factory's is %s.", pattern, email),
			"Set `git.email` to fit, or let factory's account bypass the rule, then run `factory retry {id}`.")
	}
	return nil
}

// chooseBranch returns the item's branch, or a variant of it if that name cannot be had.
func (s *Stages) chooseBranch(it work.Item, wanted, sha string) func(context.Context) (post.Branch, error) {
	return func(ctx context.Context) (branch post.Branch, err error) {
		mirror, err := s.Spaces.Fetch(ctx, it.Repo)
		if err != nil {
			return branch, err
		}
		if err := s.Spaces.Ensure(ctx, it, sha); err != nil {
			return branch, err
		}
		// Git cannot have both a branch "factory" and branches under "factory/".
		for dir := path.Dir(wanted); dir != "."; dir = path.Dir(dir) {
			if _, err := mirror.Head(ctx, dir); err == nil {
				wanted = strings.ReplaceAll(wanted, "/", "-")
			}
		}
		// Item ids start again in a new database, so an old branch may be in the way.
		for branch.Name = wanted; ; branch.Name = fmt.Sprintf("%s-%d", wanted, len(branch.Taken)+1) {
			head, err := mirror.Head(ctx, branch.Name)
			if errors.Is(err, gitwt.ErrNoBranch) {
				return branch, nil
			}
			if err != nil {
				return branch, err
			}
			if ours, err := mirror.IsAncestor(ctx, sha, head); err != nil || ours {
				return branch, err
			}
			branch.Taken = append(branch.Taken, branch.Name)
		}
	}
}

// push moves a branch from start to the stored commit. An empty start creates it.
func (s *Stages) push(ctx context.Context, r *flow.Run, it work.Item, sha, branch, start string) error {
	if err := s.Spaces.Ensure(ctx, it, sha); err != nil {
		return err
	}
	remote, err := s.Spaces.Remote(ctx, it.Repo)
	if err != nil {
		return err
	}
	// A commit on the branch of a pull request that was just merged would be lost without a word.
	if err := post.StillOpen(s.repo(it), it.Number)(ctx); err != nil {
		return err
	}
	if err := s.restartIfCommitOutdated(ctx, it, sha, branch); err != nil {
		return err
	}
	if err := r.CheckLease(ctx); err != nil {
		return err
	}
	return s.Spaces.Git.Push(ctx, remote, sha, branch, start)
}
