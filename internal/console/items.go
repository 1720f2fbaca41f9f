package console

import (
	"cmp"
	"net/url"
	"slices"
	"strings"

	"github.com/atelier-works/factory/internal/view"
	"github.com/atelier-works/factory/internal/work"
)

type itemsPage struct {
	view.Journeys
	visibleRepos
	States        []work.StandingState
	RepoID        int64
	State, Search string
	Newest, Older string // the addresses of other pages, if there are any
}

// statesOf is the states behind a choice of the filter, or none for any other text.
func statesOf(choice string) []work.StandingState {
	// Bookmarks may hold the two choices that have been renamed.
	state := cmp.Or(map[string]work.StandingState{"stopped": work.StandNeedsPerson, "cancelled": work.StandClosed}[choice], work.StandingState(choice))
	return slices.DeleteFunc(work.StandingStates(), func(known work.StandingState) bool { return known != state })
}

func (c *Console) itemsPage(v *visit) error {
	if err := c.follow(v, view.Subject{}, "/items"); err != nil {
		return err
	}
	found, scope, err := c.scope(v)
	if err != nil {
		return err
	}
	page := itemsPage{visibleRepos: found, RepoID: number(v.Form.Get("repo")), State: v.Form.Get("state"), Search: strings.TrimSpace(v.Form.Get("q"))}
	filter := view.JourneyFilter{Scope: scope, RepoID: page.RepoID, States: statesOf(page.State), Search: page.Search}
	page.States = work.StandingStates()
	if len(filter.States) > 0 {
		page.State = string(filter.States[0])
	}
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
