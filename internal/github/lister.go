package github

import (
	"context"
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

// issueRow holds the few fields of a listed issue that are worth decoding.
type issueRow struct {
	Number      int                          `json:"number"`
	State       string                       `json:"state"`
	Labels      labelNodes                   `json:"labels"`
	UpdatedAt   time.Time                    `json:"updated_at"`
	Comments    *int                         `json:"comments"`
	User        struct{ Login, Type string } `json:"user"`
	PullRequest *struct{}                    `json:"pull_request"`
	Repository  struct {
		ID    int64              `json:"id"`
		Owner struct{ ID int64 } `json:"owner"`
	} `json:"repository"`
}

func (r issueRow) entry() Entry {
	return Entry{
		RepoID:    r.Repository.ID,
		Number:    r.Number,
		Pull:      r.PullRequest != nil,
		Open:      r.State == "open",
		Labels:    r.Labels.names(),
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

// walk reads pages until they end, or until more returns false for the update time of a page's last entry.
func (l lister) walk(ctx context.Context, query url.Values, size int, etag string, more func(time.Time) bool) (Listing, error) {
	l.via.uncached = true
	query.Set("per_page", strconv.Itoa(size))
	if l.via.repo == nil {
		query.Set("filter", "all")
	}
	var listing Listing
	for page := 1; page <= maxPages; page++ {
		rows, resp, err := l.read(ctx, query, etag)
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
	return Listing{}, errTooManyPages
}

func (l lister) read(ctx context.Context, query url.Values, etag string) ([]issueRow, *gh.Response, error) {
	ifChanged := func(req *http.Request) {
		if etag != "" {
			req.Header.Set("If-None-Match", etag)
		}
	}
	return getAs[[]issueRow](ctx, l.via, l.path+"?"+query.Encode(), ifChanged)
}

// add appends a page. An update during the walk pushes entries down from the page before, and those are left out.
func (l lister) add(entries []Entry, rows []issueRow) []Entry {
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
