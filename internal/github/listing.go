package github

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	gh "github.com/google/go-github/v88/github"
)

const (
	// recentPageSize is small because the first page is read on every change.
	recentPageSize = 30
	// recentPages bounds the catching up after a long absence.
	recentPages = 30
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
func (e Entry) HasLabel(name string) bool { return hasLabel(e.Labels, name) }

func hasLabel(labels []string, name string) bool {
	return slices.ContainsFunc(labels, func(label string) bool { return strings.EqualFold(label, name) })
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

// lister reads the issues of one repository, or of one owner.
type lister struct {
	via     *route
	path    string
	ownerID int64
}

func (c *Client) lister() lister {
	return lister{via: c.route(), path: "repos/" + c.FullName() + "/issues"}
}

func (h *Hub) lister(owner Owner) (lister, error) {
	l := lister{via: h.route(owner.Login), path: "user/issues", ownerID: owner.ID}
	if l.via.key.installation != nil {
		return l, ErrNotForApps
	}
	if owner.Organization {
		l.path = "orgs/" + url.PathEscape(owner.Login) + "/issues"
	}
	return l, nil
}

// row is the little of a listed issue that is worth decoding.
type row struct {
	Number      int                          `json:"number"`
	State       string                       `json:"state"`
	Labels      []struct{ Name string }      `json:"labels"`
	UpdatedAt   time.Time                    `json:"updated_at"`
	Comments    *int                         `json:"comments"`
	User        struct{ Login, Type string } `json:"user"`
	PullRequest *struct{}                    `json:"pull_request"`
	Repository  struct {
		ID    int64              `json:"id"`
		Owner struct{ ID int64 } `json:"owner"`
	} `json:"repository"`
}

func (r row) entry() Entry {
	return Entry{
		RepoID:    r.Repository.ID,
		Number:    r.Number,
		Pull:      r.PullRequest != nil,
		Open:      r.State == "open",
		Labels:    convert(r.Labels, func(label struct{ Name string }) string { return label.Name }),
		UpdatedAt: r.UpdatedAt,
		Author:    User{Login: r.User.Login, Bot: r.User.Type == "Bot"},

		Uncommented: r.Comments != nil && *r.Comments == 0,
	}
}

func (l lister) recent(ctx context.Context, seen Cursor) (Listing, error) {
	query := url.Values{"state": {"all"}, "sort": {"updated"}, "direction": {"desc"}}
	pages, behind := 0, false
	listing, err := l.walk(ctx, query, recentPageSize, seen.ETag, func(last time.Time) bool {
		// Times are in whole seconds, so an entry as old as the cursor may be news.
		pages, behind = pages+1, !seen.Since.IsZero() && !last.Before(seen.Since)
		return behind && pages < recentPages
	})
	if listing.Unchanged {
		listing.Next = seen
	}
	listing.Gap = err == nil && behind && !listing.Whole
	return listing, err
}

func (l lister) labelled(ctx context.Context, label string) ([]Entry, error) {
	query := url.Values{"state": {"open"}, "sort": {"created"}, "direction": {"asc"}}
	// The filter would take a comma to separate two labels.
	if !strings.Contains(label, ",") {
		query.Set("labels", label)
	}
	listing, err := l.walk(ctx, query, pageSize, "", func(time.Time) bool { return true })
	return slices.DeleteFunc(listing.Entries, func(e Entry) bool { return !e.HasLabel(label) }), err
}

// walk reads pages for as long as more approves of the last entry's update time.
func (l lister) walk(ctx context.Context, query url.Values, size int, etag string, more func(time.Time) bool) (Listing, error) {
	l.via.uncached = true
	rest := l.via.rest()
	query.Set("per_page", strconv.Itoa(size))
	if l.via.repo == nil {
		query.Set("filter", "all")
	}
	var listing Listing
	for page := 1; page <= maxPages; page++ {
		rows, resp, err := l.read(ctx, rest, query, etag)
		if etag != "" && resp != nil && resp.StatusCode == http.StatusNotModified {
			return Listing{Unchanged: true}, nil
		}
		if err != nil {
			return Listing{}, err
		}
		if page == 1 {
			// Whatever appears in an empty listing is news, however many pages it fills.
			listing.Next = Cursor{ETag: resp.Header.Get("Etag"), Since: time.Unix(0, 0).UTC()}
			if len(rows) > 0 {
				listing.Next.Since = rows[0].UpdatedAt
			}
		}
		listing.Entries = l.add(listing.Entries, rows)
		listing.Whole = len(rows) == 0 || !hasNext(resp)
		if listing.Whole || !more(rows[len(rows)-1].UpdatedAt) {
			return listing, nil
		}
		etag = ""
		query.Set("page", strconv.Itoa(page+1))
		if resp.After != "" {
			query.Set("after", resp.After)
		}
	}
	return Listing{}, errEndless
}

func (l lister) read(ctx context.Context, rest *gh.Client, query url.Values, etag string) ([]row, *gh.Response, error) {
	req, err := rest.NewRequest(ctx, http.MethodGet, l.path+"?"+query.Encode(), nil)
	if err != nil {
		return nil, nil, err
	}
	if etag != "" {
		req.Header.Set("If-None-Match", etag)
	}
	var rows []row
	resp, err := rest.Do(req, &rows)
	return rows, resp, err
}

// add appends a page, less what an update during the walk pushed down from the one before.
func (l lister) add(entries []Entry, rows []row) []Entry {
	before := entries[max(0, len(entries)-pageSize):]
	for _, r := range rows {
		entry := r.entry()
		if repo := l.via.repo; repo != nil {
			entry.RepoID = repo.id
		} else if r.Repository.Owner.ID != l.ownerID {
			continue
		}
		if !slices.ContainsFunc(before, entry.same) {
			entries = append(entries, entry)
		}
	}
	return entries
}

func (e Entry) same(other Entry) bool { return e.RepoID == other.RepoID && e.Number == other.Number }
