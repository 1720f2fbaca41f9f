package post

import (
	"context"

	"github.com/atelier-works/factory/internal/flow"
	"github.com/atelier-works/factory/internal/github"
	"github.com/atelier-works/factory/internal/post/markdown"
	"github.com/atelier-works/factory/internal/work"
)

// Comment is a step that comments on the item's issue or pull request, once for each kind.
func (p *Poster) Comment(r *flow.Run, it work.Item, kind, text string) (Link, error) {
	return p.comment(r, it, kind, text, whileAtWork(p.repo(it), it))
}

func (p *Poster) comment(r *flow.Run, it work.Item, kind, text string, still func(context.Context) error) (Link, error) {
	repo := p.repo(it)
	return Once(r, "post-"+kind, Write[Link]{
		Repo: repo, Still: still,
		Look: func(ctx context.Context) (Link, bool, error) { return findComment(ctx, repo, it, kind) },
		Send: func(ctx context.Context) (Link, error) {
			comment, err := repo.CreateComment(ctx, it.Number, p.Body(it, kind, text))
			return Link{ID: comment.ID, URL: comment.URL}, err
		},
	})
}

// markedComment is a comment that factory made for an item, with the kind in its marker.
type markedComment struct {
	github.Comment
	kind string
}

// itemsComments lists the comments that factory made for an item, oldest first.
func itemsComments(ctx context.Context, repo *github.Client, it work.Item) ([]markedComment, error) {
	self, err := repo.Self(ctx)
	if err != nil {
		return nil, err
	}
	comments, err := repo.Comments(ctx, it.Number, it.TriggeredAt)
	var own []markedComment
	for _, comment := range comments {
		kind, _, _ := markdown.ParseMarker(comment.Body)
		if IsItemsPost(it, kind, self, comment.Author, comment.CreatedAt, comment.Body) {
			own = append(own, markedComment{Comment: comment, kind: kind})
		}
	}
	return own, err
}

func findComment(ctx context.Context, repo *github.Client, it work.Item, kind string) (Link, bool, error) {
	comments, err := itemsComments(ctx, repo, it)
	if err != nil {
		return Link{}, false, err
	}
	var copies []Link
	for _, comment := range comments {
		if comment.kind == kind {
			copies = append(copies, Link{ID: comment.ID, URL: comment.URL})
		}
	}
	return keepFirst(ctx, copies, repo.DeleteComment)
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
