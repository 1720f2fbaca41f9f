package post

import (
	"context"
	"errors"
	"time"

	"github.com/atelier-works/factory/internal/flow"
	"github.com/atelier-works/factory/internal/github"
	"github.com/atelier-works/factory/internal/post/markdown"
	"github.com/atelier-works/factory/internal/work"
)

// StatusKind is the kind of the comment that says where the work on an issue or a pull request stands.
const StatusKind = "status"

// IsStatus reports whether a comment is a status comment, of whichever item.
func IsStatus(self github.Account, comment github.Comment) bool {
	kind, _, _ := markdown.ParseMarker(comment.Body)
	return kind == StatusKind && self.Is(comment.Author)
}

// StatusComment is a status comment as factory last knew it. The zero value is none.
type StatusComment struct {
	ID   int64  `json:"id"`
	Body string `json:"body"`
}

// ShowStatus makes the status comment read as body, in steps. If there is no such comment, or a
// person has deleted it, a new one is made only if create is set.
func (p *Poster) ShowStatus(r *flow.Run, it work.Item, known StatusComment, body string, create bool) (shown StatusComment, err error) {
	repo := p.repo(it)
	if shown, err = editStatus(r, "edit", repo, known, body); err != nil || shown.ID != 0 || !create {
		return shown, err
	}
	shown, err = Once(r, "create", Write[StatusComment]{
		Repo: repo,
		Look: func(ctx context.Context) (StatusComment, bool, error) { return findStatus(ctx, repo, it.Number) },
		Send: func(ctx context.Context) (StatusComment, error) {
			comment, err := repo.CreateComment(ctx, it.Number, body)
			return StatusComment{ID: comment.ID, Body: body}, err
		},
	})
	if err != nil {
		return shown, err
	}
	// What was found may be that of an item which has since been cleaned up.
	return editStatus(r, "edit-found", repo, shown, body)
}

func editStatus(r *flow.Run, step string, repo *github.Client, known StatusComment, body string) (StatusComment, error) {
	if known.ID == 0 || known.Body == body {
		return known, nil
	}
	return Once(r, step, Write[StatusComment]{
		Repo: repo, Idempotent: true,
		Send: func(ctx context.Context) (StatusComment, error) {
			err := repo.EditComment(ctx, known.ID, body)
			if errors.Is(err, github.ErrNotFound) {
				return StatusComment{}, nil
			}
			return StatusComment{ID: known.ID, Body: body}, err
		},
	})
}

func findStatus(ctx context.Context, repo *github.Client, number int) (StatusComment, bool, error) {
	self, err := repo.Self(ctx)
	if err != nil {
		return StatusComment{}, false, err
	}
	comments, err := repo.Comments(ctx, number, time.Time{})
	if err != nil {
		return StatusComment{}, false, err
	}
	copies, bodies := []Link{}, map[int64]string{}
	for _, comment := range comments {
		if IsStatus(self, comment) {
			copies, bodies[comment.ID] = append(copies, Link{ID: comment.ID}), comment.Body
		}
	}
	first, found, err := keepFirst(ctx, copies, repo.DeleteComment)
	return StatusComment{ID: first.ID, Body: bodies[first.ID]}, found, err
}
