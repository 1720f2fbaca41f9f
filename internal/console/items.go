package console

import (
	"net/url"
	"slices"
	"strings"

	"github.com/atelier-works/factory/internal/view"
	"github.com/atelier-works/factory/internal/work"
)

type itemsPage struct {
	view.Journeys
	Repos         []work.Repo
	RepoID        int64
	State, Search string
	Newest, Older string // the addresses of other pages, if there are any
}

// statusesOf is the statuses behind a choice of the filter, or none for any other text.
func statusesOf(state string) []work.Status {
	stateOfTone := map[string]string{"busy": "working", "asks": "waiting", "bad": "stopped", "good": "done", "quiet": "cancelled"}
	return slices.DeleteFunc(work.Statuses(), func(status work.Status) bool { return stateOfTone[tone(status)] != state })
}

func (c *Console) itemsPage(v *visit) error {
	if err := c.follow(v, 0); err != nil {
		return err
	}
	repos, scope, err := c.scope(v)
	if err != nil {
		return err
	}
	page := itemsPage{Repos: repos, RepoID: number(v.Form.Get("repo")), State: v.Form.Get("state"), Search: strings.TrimSpace(v.Form.Get("q"))}
	filter := view.JourneyFilter{Scope: scope, RepoID: page.RepoID, Statuses: statusesOf(page.State), Search: page.Search}
	cursor := number(v.Form.Get("cursor"))
	if page.Journeys, err = c.View.Journeys(v.Context(), filter, view.Page{Cursor: cursor}); err != nil {
		return err
	}
	query := url.Values{"repo": {v.Form.Get("repo")}, "state": {page.State}, "q": {page.Search}}
	if cursor != 0 {
		page.Newest = "/items?" + query.Encode()
	}
	if page.Next != "" {
		query.Set("cursor", page.Next)
		page.Older = "/items?" + query.Encode()
	}
	return show(c, v, "items", "Items", page)
}
