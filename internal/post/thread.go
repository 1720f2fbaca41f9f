package post

import (
	"context"
	"errors"

	"github.com/atelier-works/factory/internal/flow"
	"github.com/atelier-works/factory/internal/github"
	"github.com/atelier-works/factory/internal/work"
)

// InThread is a step that replies in the review thread that starts with a comment, once for each kind.
func (p *Poster) InThread(r *flow.Run, it work.Item, kind string, firstCommentID int64, text string) (Link, error) {
	repo := p.hub.Repo(it.Repo.ID, it.Repo.Name)
	return Once(r, "post-"+kind, Write[Link]{
		Repo: repo,
		Look: func(ctx context.Context) (Link, bool, error) {
			self, err := repo.Self(ctx)
			if err != nil {
				return Link{}, false, err
			}
			threads, err := repo.Threads(ctx, it.Number)
			if err != nil {
				return Link{}, false, err
			}
			var copies []Link
			for _, thread := range threads {
				for _, comment := range thread.Comments {
					if Is(it, kind, self, comment.Author, comment.CreatedAt, comment.Body) {
						copies = append(copies, Link{ID: comment.ID, URL: comment.URL})
					}
				}
			}
			return keepFirst(ctx, copies, repo.DeleteReviewComment)
		},
		Send: func(ctx context.Context) (Link, error) {
			reply, err := repo.Reply(ctx, it.Number, firstCommentID, p.Body(it, kind, text))
			return Link{ID: reply.ID, URL: reply.URL}, err
		},
	})
}

// keepFirst returns the oldest copy of a comment, and deletes the others.
func keepFirst(ctx context.Context, copies []Link, remove func(context.Context, int64) error) (Link, bool, error) {
	if len(copies) == 0 {
		return Link{}, false, nil
	}
	for _, later := range copies[1:] {
		if err := remove(ctx, later.ID); err != nil && !errors.Is(err, github.ErrNotFound) {
			return Link{}, false, err
		}
	}
	return copies[0], true, nil
}
