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

// Thread names a review thread.
type Thread struct {
	FirstCommentID int64
	// ID, where it is known, spares each reply a reading of all the other threads.
	ID string
}

// InThread is a step that replies in a review thread, once for each kind.
// A thread that was deleted gets no reply, and gives the zero Link.
func (p *Poster) InThread(r *flow.Run, it work.Item, kind string, thread Thread, text string) (Link, error) {
	repo := p.hub.Repo(it.Repo.ID, it.Repo.Name)
	return Once(r, "post-"+kind, Write[Link]{
		Repo: repo, Still: whileAtWork(repo, it),
		Look: func(ctx context.Context) (Link, bool, error) { return findReply(ctx, repo, it, kind, thread) },
		Send: func(ctx context.Context) (Link, error) {
			reply, err := repo.Reply(ctx, it.Number, thread.FirstCommentID, p.Body(it, kind, text))
			return Link{ID: reply.ID, URL: reply.URL}, err
		},
	})
}

func findReply(ctx context.Context, repo *github.Client, it work.Item, kind string, thread Thread) (Link, bool, error) {
	self, err := repo.Self(ctx)
	if err != nil {
		return Link{}, false, err
	}
	comments, err := commentsAround(ctx, repo, it.Number, thread)
	if err != nil {
		return Link{}, false, err
	}
	var copies []Link
	threadGone := true
	for _, comment := range comments {
		threadGone = threadGone && comment.ID != thread.FirstCommentID
		if Is(it, kind, self, comment.Author, comment.CreatedAt, comment.Body) {
			copies = append(copies, Link{ID: comment.ID, URL: comment.URL})
		}
	}
	link, found, err := keepFirst(ctx, copies, repo.DeleteReviewComment)
	return link, found || threadGone, err
}

// commentsAround reads a thread alone if it can. Only a reading of all threads shows that one is gone, and not just hidden.
func commentsAround(ctx context.Context, repo *github.Client, number int, thread Thread) (comments []github.ReviewComment, err error) {
	if thread.ID != "" {
		if comments, err := repo.ThreadComments(ctx, thread.ID); !github.Denied(err) {
			return comments, err
		}
	}
	threads, err := repo.Threads(ctx, number)
	for _, thread := range threads {
		comments = append(comments, thread.Comments...)
	}
	return comments, err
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
