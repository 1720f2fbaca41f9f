package post

import (
	"context"
	"fmt"

	"github.com/atelier-works/factory/internal/flow"
	"github.com/atelier-works/factory/internal/github"
	"github.com/atelier-works/factory/internal/work"
)

// Thread names a review thread.
type Thread struct {
	FirstCommentID int64
	// ID, where it is known, spares each reply a reading of all the other threads.
	ID string
}

// InThread is a step that replies in a review thread, once for each kind.
// A thread that was deleted gets no reply, and gives the zero Link.
func (p *Poster) InThread(r *flow.Run, it work.Item, kind string, thread Thread, text string) (Link, error) {
	repo := p.repo(it)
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
		if IsItemsPost(it, kind, self, comment.Author, comment.CreatedAt, comment.Body) {
			copies = append(copies, Link{ID: comment.ID, URL: comment.URL})
		}
	}
	link, found, err := keepFirst(ctx, copies, repo.DeleteReviewComment)
	return link, found || threadGone, err
}

// commentsAround reads only the one thread if it can. If GitHub denies that, it reads all threads,
// since only that shows whether the thread is gone or just hidden.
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

// Verdict is a step that answers in the thread of an earlier finding.
func (p *Poster) Verdict(r *flow.Run, it work.Item, thread Thread, text string) (Link, error) {
	return p.InThread(r, it, fmt.Sprintf("%s-%d", verdictKind, thread.FirstCommentID), thread, prose(text, 4000))
}

// Resolve is a step that resolves the thread of an earlier finding.
func (p *Poster) Resolve(r *flow.Run, it work.Item, threadID string) error {
	repo := p.repo(it)
	_, err := Once(r, "resolve-"+threadID, Write[bool]{
		Repo: repo, Idempotent: true, Still: whileAtWork(repo, it),
		Send: func(ctx context.Context) (bool, error) { return true, repo.ResolveThread(ctx, threadID) },
	})
	return err
}
