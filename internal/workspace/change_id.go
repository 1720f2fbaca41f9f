package workspace

import (
	"context"

	"github.com/atelier-works/factory/internal/work"
)

// ChangeID fetches a repository, and names what a commit changes against a branch in a way that outlasts a rebase.
func (s *Spaces) ChangeID(ctx context.Context, repo work.Repo, branch, sha string) (string, error) {
	_, point, err := s.BranchPoint(ctx, repo, branch, sha)
	if err != nil {
		return "", err
	}
	return s.Git.Mirror(repo.ID).ChangeID(ctx, point, sha)
}
