package post

import (
	"context"
	"errors"
	"fmt"

	"github.com/atelier-works/factory/internal/flow"
	"github.com/atelier-works/factory/internal/github"
	"github.com/atelier-works/factory/internal/post/markdown"
	"github.com/atelier-works/factory/internal/work"
)

// CloseIssue names the merged pull request on the item's issue, and closes that. Each is a step.
func (p *Poster) CloseIssue(r *flow.Run, it work.Item, pull int, base string) error {
	pointer := markdown.Defuse(fmt.Sprintf("Done in #%d, which was merged into %s.", pull, work.Code(base)))
	return p.CloseWith(r, it, "issue-merged", pointer)
}

// CloseWith comments on the item's issue and closes it. Each is a step.
// An issue that is closed or gone is left as it is, and a locked one is closed without the comment.
func (p *Poster) CloseWith(r *flow.Run, it work.Item, kind, text string) error {
	repo := p.repo(it)
	if _, err := p.comment(r, it, kind, text, StillOpen(repo, it.Number)); flow.IsWait(err) {
		return err
	}
	_, err := Once(r, "close-issue", Write[bool]{
		Repo: repo, Idempotent: true,
		Look: func(ctx context.Context) (bool, bool, error) {
			issue, err := repo.Issue(ctx, it.Number)
			if errors.Is(err, github.ErrGone) {
				return false, true, nil
			}
			return false, !issue.Open, err
		},
		Send: func(ctx context.Context) (bool, error) { return true, repo.CloseIssue(ctx, it.Number) },
	})
	return err
}
