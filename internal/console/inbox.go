package console

import (
	"fmt"

	"github.com/atelier-works/factory/internal/view"
	"github.com/atelier-works/factory/internal/work"
)

type inboxPage struct {
	view.Inbox
	visibleRepos
	// Active is what is being worked on, so that an empty inbox still shows life.
	Active []view.Journey
	Labels []view.WaitingLabel
	Label  string
}

func (c *Console) inbox(v *visit) error {
	if err := c.follow(v, view.Subject{}, "/"); err != nil {
		return err
	}
	found, scope, err := c.scope(v)
	if err != nil {
		return err
	}
	page := inboxPage{Label: c.Config().TriggerLabel, visibleRepos: found}
	if page.Inbox, err = c.View.Inbox(v.Context(), scope); err != nil {
		return err
	}
	if page.Labels, err = c.View.WaitingLabels(v.Context(), scope); err != nil {
		return err
	}
	underWay := []work.StandingState{work.StandWorking, work.StandWaiting}
	active, err := c.View.Journeys(v.Context(), view.JourneyFilter{Scope: scope, States: underWay}, view.Page{Limit: 10})
	if err != nil {
		return err
	}
	page.Active = active.Journeys
	title := "Inbox"
	if len(page.Needs) > 0 {
		title = fmt.Sprintf("Inbox (%d)", len(page.Needs))
	}
	return show(c, v, "inbox", title, page)
}

func (c *Console) resolveNotice(v *visit) (string, error) {
	repo, err := c.View.NoticeRepo(v.Context(), v.id())
	if err == nil {
		err = c.mayAct(v, repo)
	}
	if err == nil {
		_, err = c.Notifier.Resolve(v.Context(), v.id(), v.viewer.Name)
	}
	return "/", err
}
