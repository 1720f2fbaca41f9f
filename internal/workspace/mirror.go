package workspace

import (
	"context"
	"slices"

	"github.com/atelier-works/factory/internal/db"
	"github.com/atelier-works/factory/internal/gitwt"
	"github.com/atelier-works/factory/internal/work"
)

// Ensure puts commits into this instance's mirror, from the item's stored work or from GitHub.
func (s *Spaces) Ensure(ctx context.Context, it work.Item, shas ...string) error {
	for _, sha := range slices.Compact(shas) {
		if err := s.ensure(ctx, it, sha); err != nil {
			return err
		}
	}
	return nil
}

func (s *Spaces) ensure(ctx context.Context, it work.Item, sha string) error {
	if has, err := s.Git.Mirror(it.Repo.ID).Has(ctx, sha); err == nil && has {
		return nil
	}
	remote, err := s.Remote(ctx, it.Repo)
	if err != nil {
		return err
	}
	stored, err := s.DB.GetCommit(ctx, it.ID)
	if db.Missing(err) || err == nil && stored.SHA != sha {
		_, err = s.Git.FetchCommit(ctx, remote, sha)
		return err
	}
	if err != nil {
		return err
	}
	bundle, err := s.DB.GetBundle(ctx, it.ID)
	if err != nil {
		return err
	}
	_, err = s.Git.Unbundle(ctx, remote, bundle)
	return err
}

// Remote returns where a repository is now, with a token that is good now.
func (s *Spaces) Remote(ctx context.Context, repo work.Repo) (gitwt.Remote, error) {
	remote, err := s.Hub.Of(repo).Remote(ctx)
	return gitwt.Remote{RepoID: repo.ID, URL: remote.URL, Token: remote.Token}, err
}

// Fetch brings a repository's mirror up to date.
func (s *Spaces) Fetch(ctx context.Context, repo work.Repo) (*gitwt.Mirror, error) {
	remote, err := s.Remote(ctx, repo)
	if err != nil {
		return nil, err
	}
	return s.Git.Fetch(ctx, remote)
}

// BranchPoint fetches a repository. It returns the commit of a branch, and the newest one of it that sha holds.
func (s *Spaces) BranchPoint(ctx context.Context, repo work.Repo, branch, sha string) (tip, point string, err error) {
	mirror, err := s.Fetch(ctx, repo)
	if err != nil {
		return "", "", err
	}
	if tip, err = mirror.Head(ctx, branch); err != nil {
		return "", "", err
	}
	if has, err := mirror.Has(ctx, sha); err != nil || !has {
		remote, err := s.Remote(ctx, repo)
		if err == nil {
			err = mirror.FetchCommit(ctx, remote, sha)
		}
		if err != nil {
			return "", "", err
		}
	}
	point, err = mirror.MergeBase(ctx, tip, sha)
	return tip, point, err
}

// Contains reports whether a commit is in the history of head.
func (s *Spaces) Contains(ctx context.Context, it work.Item, head, sha string) (bool, error) {
	if err := s.Ensure(ctx, it, head); err != nil {
		return false, err
	}
	mirror := s.Git.Mirror(it.Repo.ID)
	if has, err := mirror.Has(ctx, sha); err != nil || !has {
		return false, err
	}
	return mirror.IsAncestor(ctx, sha, head)
}

// ChangeID fetches a repository, and names what a commit changes against a branch in a way that outlasts a rebase.
func (s *Spaces) ChangeID(ctx context.Context, repo work.Repo, branch, sha string) (string, error) {
	_, point, err := s.BranchPoint(ctx, repo, branch, sha)
	if err != nil {
		return "", err
	}
	return s.Git.Mirror(repo.ID).ChangeID(ctx, point, sha)
}
