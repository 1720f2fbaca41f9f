package pause

import (
	"context"
	"slices"
	"time"

	"github.com/atelier-works/factory/internal/db"
	"github.com/atelier-works/factory/internal/flow"
	"github.com/atelier-works/factory/internal/notify"
	"github.com/atelier-works/factory/internal/work"
)

const (
	workStalled = "work_stalled"
	notServed   = "repository_not_served"
	// GitHubDownNotice is raised by package fault. While it stands, a stall gets no notice of its own.
	GitHubDownNotice = "github_down"

	// usualWait leaves room to tell of a stall before it is a minute old.
	usualWait = 45 * time.Second
)

// CheckServed returns a *flow.Wait while the config does not cover an item's repository, since its settings have gone with it.
func (p *Pauses) CheckServed(ctx context.Context, it work.Item) error {
	if it.Kind == work.Audit { // `audit.repo` need not be served
		return nil
	}
	name, err := p.db.UnservedRepositoryName(ctx, it.Repo.ID)
	if db.Missing(err) {
		return nil
	}
	if err != nil {
		return err
	}
	return &flow.Wait{For: time.Minute, Topic: Lifted, Reason: "the config to cover " + name + " again", NewConfig: true}
}

// AnnounceWaits keeps one notice standing for each repository whose work has stalled, or waits to be served.
func (p *Pauses) AnnounceWaits(ctx context.Context) error {
	standing, err := p.db.StandingNoticesOf(ctx, []string{workStalled, notServed, GitHubDownNotice})
	if err != nil {
		return err
	}
	due, err := p.waitNotices(ctx)
	if err != nil {
		return err
	}
	outage := slices.Contains(standing, db.StandingNoticesOfRow{Code: GitHubDownNotice})
	for _, notice := range due {
		if i := slices.Index(standing, db.StandingNoticesOfRow{Code: notice.Code, Subject: notice.Subject}); i >= 0 {
			standing = slices.Delete(standing, i, i+1)
		} else if !outage || notice.Code == notServed {
			if err := p.notifier.RaiseNow(ctx, notice); err != nil {
				return err
			}
		}
	}
	for _, over := range standing {
		if err := p.clearWait(ctx, over.Code, over.Subject); err != nil {
			return err
		}
	}
	return nil
}

func (p *Pauses) waitNotices(ctx context.Context) (notices []notify.Notice, err error) {
	stalled, err := p.db.StalledRepositories(ctx, usualWait)
	if err != nil {
		return nil, err
	}
	for _, repo := range stalled {
		notices = append(notices, notify.Notice{
			Code: workStalled, Subject: repo.Name, RepoID: repo.ID, Title: "Work in " + repo.Name + " has stalled",
			Message: "It has been waiting longer than usual for " + repo.StalledFor + ".",
			Next:    "factory keeps trying, and the wait costs no item an attempt.",
		})
	}
	unserved, err := p.db.UnservedRepositoriesWithWork(ctx)
	for _, repo := range unserved {
		notices = append(notices, notify.Notice{
			Code: notServed, Subject: repo.Name, RepoID: repo.ID, Title: "Work in " + repo.Name + " waits, since the config no longer covers it",
			Next: "Add it to `repos` and send factory SIGHUP, or end its items with `factory cancel`.",
		})
	}
	return notices, err
}

func (p *Pauses) clearWait(ctx context.Context, code, repo string) error {
	switch code {
	case workStalled:
		return p.notifier.ClearNow(ctx, code, repo, "The stall in "+repo+" is over")
	case notServed:
		return p.db.Tx(ctx, func(tx *db.Tx) error {
			if err := p.notifier.Clear(ctx, tx, code, repo, "No work in "+repo+" waits for the config any more"); err != nil {
				return err
			}
			return p.engine.Wake(ctx, tx, Lifted)
		})
	}
	return nil
}
