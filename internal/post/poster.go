package post

import (
	"fmt"
	"time"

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

func (p *Poster) repo(it work.Item) *github.Client { return p.hub.Of(it.Repo) }

// Link is where a post is.
type Link struct {
	ID     int64  `json:"id,omitempty"`     // of a comment
	Number int    `json:"number,omitempty"` // of an issue or a pull request
	URL    string `json:"url"`
}

// Body makes defused Markdown a whole post: masked, within the size limit, and marked.
func (p *Poster) Body(it work.Item, kind, text string) string {
	return markdown.Fit(p.masker.Mask(text), markdown.Marker(kind, it.ID), pointerToWhole(it))
}

func pointerToWhole(it work.Item) string {
	return fmt.Sprintf("_This was cut to fit. `factory show %d` has all of it._", it.ID)
}

// IsItemsPost reports whether a post is the item's post of that kind. Anyone can copy a
// marker, so it counts only from one of factory's accounts and after the item's trigger.
func IsItemsPost(it work.Item, kind string, self github.Account, author github.User, at time.Time, body string) bool {
	markedKind, itemID, marked := markdown.ParseMarker(body)
	return marked && markedKind == kind && itemID == it.ID && self.Is(author) && !at.Before(it.TriggeredAt)
}

// Ours reports whether factory made a post. With a personal token, the same
// account's unmarked posts are a person's.
func Ours(self github.Account, author github.User, body string) bool {
	_, _, marked := markdown.ParseMarker(body)
	return marked && self.Is(author)
}
