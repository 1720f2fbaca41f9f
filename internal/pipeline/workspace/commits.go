package workspace

import (
	"context"

	"github.com/atelier-works/factory/internal/db"
	"github.com/atelier-works/factory/internal/work"
)

// Ensure puts a commit into this instance's mirror, from the item's stored work or from GitHub.
func (s *Spaces) Ensure(ctx context.Context, it work.Item, sha string) error {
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
