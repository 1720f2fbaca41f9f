package post

import (
	"context"
	"fmt"
	"time"

	"github.com/atelier-works/factory/internal/flow"
	"github.com/atelier-works/factory/internal/github"
	"github.com/atelier-works/factory/internal/post/markdown"
	"github.com/atelier-works/factory/internal/secret"
	"github.com/atelier-works/factory/internal/work"
)

// Poster makes an item's posts.
type Poster struct {
	hub    *github.Hub
	masker *secret.Masker
}

// New returns a Poster.
func New(hub *github.Hub, masker *secret.Masker) *Poster { return &Poster{hub: hub, masker: masker} }

// Link is where a post is.
type Link struct {
	ID     int64  `json:"id,omitempty"`     // of a comment
	Number int    `json:"number,omitempty"` // of an issue or a pull request
	URL    string `json:"url"`
}

// Body makes defused Markdown a whole post: masked, within the size limit, and marked.
func (p *Poster) Body(it work.Item, kind, text string) string {
	pointer := fmt.Sprintf("_This was cut to fit. `factory show %d` has all of it._", it.ID)
	return markdown.Fit(p.masker.Mask(text), markdown.Marker(kind, it.ID), pointer)
}

// Is reports whether a post is the item's post of that kind. Anyone can copy a
// marker, so it counts only from factory's account and after the item's trigger.
func Is(it work.Item, kind string, self github.Account, author github.User, at time.Time, body string) bool {
	markedKind, itemID, marked := markdown.ParseMarker(body)
	return marked && markedKind == kind && itemID == it.ID && author.ID == self.ID && !at.Before(it.TriggeredAt)
}

// Ours reports whether factory made a post. With a personal token, the same
// account's unmarked posts are a person's.
func Ours(self github.Account, author github.User, body string) bool {
	_, _, marked := markdown.ParseMarker(body)
	return marked && author.ID == self.ID
}

// Comment is a step that comments on the item's issue or pull request, once for each kind.
func (p *Poster) Comment(r *flow.Run, it work.Item, kind, text string) (Link, error) {
	repo := p.hub.Repo(it.Repo.ID, it.Repo.Name)
	return Once(r, "post-"+kind, Write[Link]{
		Repo: repo,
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

// PullRequest is a step that opens the item's pull request. The body is defused Markdown.
func (p *Poster) PullRequest(r *flow.Run, it work.Item, pull github.NewPull) (Link, error) {
	repo := p.hub.Repo(it.Repo.ID, it.Repo.Name)
	pull.Title, pull.Body = p.masker.Mask(pull.Title), p.Body(it, string(it.Kind), pull.Body)
	return Once(r, "open-pr", Write[Link]{
		Repo:       repo,
		Idempotent: true, // GitHub refuses a second one, and the next try finds the first
		Look: func(ctx context.Context) (Link, bool, error) {
			opened, found, err := repo.PullByHead(ctx, pull.Head)
			return Link{Number: opened.Number, URL: opened.URL}, found && !opened.CreatedAt.Before(it.TriggeredAt), err
		},
		Send: func(ctx context.Context) (Link, error) {
			opened, err := repo.CreatePull(ctx, pull)
			return Link{Number: opened.Number, URL: opened.URL}, err
		},
	}, flow.Policy{Tries: 5})
}
