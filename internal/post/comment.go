package post

import (
	"context"

	"github.com/atelier-works/factory/internal/flow"
	"github.com/atelier-works/factory/internal/github"
	"github.com/atelier-works/factory/internal/work"
)

// Comment is a step that comments on the item's issue or pull request, once for each kind.
func (p *Poster) Comment(r *flow.Run, it work.Item, kind, text string) (Link, error) {
	return p.comment(r, it, kind, text, whileAtWork(p.hub.Repo(it.Repo.ID, it.Repo.Name), it))
}

func (p *Poster) comment(r *flow.Run, it work.Item, kind, text string, still func(context.Context) error) (Link, error) {
	repo := p.hub.Repo(it.Repo.ID, it.Repo.Name)
	return Once(r, "post-"+kind, Write[Link]{
		Repo: repo, Still: still,
		Look: func(ctx context.Context) (Link, bool, error) { return findComment(ctx, repo, it, kind) },
		Send: func(ctx context.Context) (Link, error) {
			comment, err := repo.CreateComment(ctx, it.Number, p.Body(it, kind, text))
			return Link{ID: comment.ID, URL: comment.URL}, err
		},
	})
}

func findComment(ctx context.Context, repo *github.Client, it work.Item, kind string) (Link, bool, error) {
	self, err := repo.Self(ctx)
	if err != nil {
		return Link{}, false, err
	}
	comments, err := repo.Comments(ctx, it.Number, it.TriggeredAt)
	if err != nil {
		return Link{}, false, err
	}
	var copies []Link
	for _, comment := range comments {
		if Is(it, kind, self, comment.Author, comment.CreatedAt, comment.Body) {
			copies = append(copies, Link{ID: comment.ID, URL: comment.URL})
		}
	}
	return keepFirst(ctx, copies, repo.DeleteComment)
}

// InThread is a step that replies in the review thread that starts with a comment, once for each kind.
// A thread that was deleted gets no reply, and gives the zero Link.
func (p *Poster) InThread(r *flow.Run, it work.Item, kind string, firstCommentID int64, text string) (Link, error) {
	repo := p.hub.Repo(it.Repo.ID, it.Repo.Name)
	return Once(r, "post-"+kind, Write[Link]{
		Repo: repo, Still: whileAtWork(repo, it),
		Look: func(ctx context.Context) (Link, bool, error) { return findReply(ctx, repo, it, kind, firstCommentID) },
		Send: func(ctx context.Context) (Link, error) {
			reply, err := repo.Reply(ctx, it.Number, firstCommentID, p.Body(it, kind, text))
			return Link{ID: reply.ID, URL: reply.URL}, err
		},
	})
}

func findReply(ctx context.Context, repo *github.Client, it work.Item, kind string, firstCommentID int64) (Link, bool, error) {
	self, err := repo.Self(ctx)
	if err != nil {
		return Link{}, false, err
	}
	threads, err := repo.Threads(ctx, it.Number)
	if err != nil {
		return Link{}, false, err
	}
	var copies []Link
	threadGone := true
	for _, thread := range threads {
		for _, comment := range thread.Comments {
			threadGone = threadGone && comment.ID != firstCommentID
			if Is(it, kind, self, comment.Author, comment.CreatedAt, comment.Body) {
				copies = append(copies, Link{ID: comment.ID, URL: comment.URL})
			}
		}
	}
	link, found, err := keepFirst(ctx, copies, repo.DeleteReviewComment)
	return link, found || threadGone, err
}

// keepFirst returns the oldest copy of a comment, and deletes the others where it may.
func keepFirst(ctx context.Context, copies []Link, remove func(context.Context, int64) error) (Link, bool, error) {
	if len(copies) == 0 {
		return Link{}, false, nil
	}
	for _, later := range copies[1:] {
		if err := remove(ctx, later.ID); err != nil && !github.Denied(err) {
			return Link{}, false, err
		}
	}
	return copies[0], true, nil
}
