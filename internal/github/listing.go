package github

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"
)

// Entry is an issue or a pull request as a listing shows it. It only nominates:
// read the issue afresh before acting on it.
type Entry struct {
	RepoID    int64
	Number    int
	Pull      bool
	Open      bool
	Labels    []string
	UpdatedAt time.Time
	// Uncommented says that its conversation is known to be empty. That leaves out reviews.
	Uncommented bool
	// Author is zero where the source does not name one.
	Author User
}

// HasLabel ignores case, as GitHub does.
func (e Entry) HasLabel(name string) bool {
	return slices.ContainsFunc(e.Labels, func(label string) bool { return strings.EqualFold(label, name) })
}

// Cursor says how far a caller has followed a listing. The caller holds it, so
// an idle repository costs the Hub no memory, and a listing whose handling
// failed is delivered again.
type Cursor struct {
	ETag string
	// Since is how far back to read. If it is zero, only the first page is read.
	Since time.Time
}

// Listing is what has happened since a Cursor.
type Listing struct {
	// Unchanged means that GitHub answered 304, which costs no quota.
	Unchanged bool
	// Entries holds whole pages, most recently updated first, so it may include
	// entries older than the cursor.
	Entries []Entry
	// Next is the cursor to use once the entries have been handled.
	Next Cursor
	// Whole means that the entries are all that there are.
	Whole bool
	// Gap means that so much has changed that the listing stops short of the cursor.
	Gap bool
}

// Recent lists the issues and pull requests, open or closed, that changed last.
func (c *Client) Recent(ctx context.Context, seen Cursor) (Listing, error) {
	listing, err := c.lister().recent(ctx, seen)
	return listing, readError("list the recent issues of "+c.FullName(), err)
}

// Recent is Client.Recent for all of an owner's repositories in one listing. An
// App gets ErrNotForApps.
func (h *Hub) Recent(ctx context.Context, owner Owner, seen Cursor) (listing Listing, err error) {
	l, err := h.lister(owner)
	if err == nil {
		listing, err = l.recent(ctx, seen)
	}
	return listing, readError("list the recent issues of "+owner.Login, err)
}

// ListsOwner reports whether the owner's credential is of a kind that may call Hub.Recent.
func (h *Hub) ListsOwner(login string) bool { return h.keys.forOwner(login).installation == nil }

// Labelled lists all open issues and pull requests that have the label, oldest first.
func (c *Client) Labelled(ctx context.Context, label string) ([]Entry, error) {
	entries, err := c.lister().labelled(ctx, label)
	return entries, readError(fmt.Sprintf("list the issues of %s labelled %q", c.FullName(), label), err)
}

// Labelled is Client.Labelled for all of an owner's repositories. An App gets ErrNotForApps.
func (h *Hub) Labelled(ctx context.Context, owner Owner, label string) (entries []Entry, err error) {
	l, err := h.lister(owner)
	if err == nil {
		entries, err = l.labelled(ctx, label)
	}
	return entries, readError(fmt.Sprintf("list the issues of %s labelled %q", owner.Login, label), err)
}
