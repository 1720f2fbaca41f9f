package discover

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/atelier-works/factory/internal/config"
	"github.com/atelier-works/factory/internal/db"
	"github.com/atelier-works/factory/internal/github"
	"github.com/atelier-works/factory/internal/work"
)

// observeAll takes in the entries that belong to the repositories, and drops the rest.
func (p *Poller) observeAll(ctx context.Context, cfg *config.Config, repos []db.Repository, entries []github.Entry) error {
	byRepo := map[int64][]github.Entry{}
	for _, entry := range entries {
		byRepo[entry.RepoID] = append(byRepo[entry.RepoID], entry)
	}
	for _, repo := range repos {
		if own := byRepo[repo.ID]; len(own) > 0 {
			if err := p.DB.Tx(ctx, func(tx *db.Tx) error { return p.observe(ctx, tx, cfg, repo.ID, own) }); err != nil {
				return err
			}
		}
	}
	if len(entries) == 0 {
		return nil
	}
	return p.AfterNews(ctx)
}

// observe takes in what a listing shows of one repository: it nominates labels
// and cancels the work on what was closed. Seeing an entry twice is harmless.
func (p *Poller) observe(ctx context.Context, tx *db.Tx, cfg *config.Config, repoID int64, entries []github.Entry) error {
	if err := p.Claims.Nominate(ctx, tx, cfg, repoID, entries); err != nil {
		return err
	}
	for _, observe := range p.Observers {
		if err := observe(ctx, tx, repoID, entries); err != nil {
			return err
		}
	}
	return p.observeClosed(ctx, tx, repoID, entries)
}

// observeClosed cancels the work on what was closed, and looks again at the labels that waited for that.
func (p *Poller) observeClosed(ctx context.Context, tx *db.Tx, repoID int64, entries []github.Entry) error {
	closedAt := map[int]time.Time{}
	for _, entry := range entries {
		if !entry.Open {
			closedAt[entry.Number] = entry.UpdatedAt
		}
	}
	if len(closedAt) == 0 {
		return nil
	}
	closed := slices.Collect(maps.Keys(closedAt))
	if err := tx.RenominateIssuesOfPullRequests(ctx, repoID, closed); err != nil {
		return err
	}
	// An entry from before an item's trigger is about an earlier closing.
	return p.cancelWork(ctx, tx, repoID, closed, work.Closed, func(row db.Item) bool { return closedAt[row.Number].Before(row.TriggeredAt) })
}

// cancelWork cancels the active items on some numbers and dismisses the stopped ones, apart from those that are spared.
func (p *Poller) cancelWork(ctx context.Context, tx *db.Tx, repoID int64, numbers []int, why work.Reason, spared func(db.Item) bool) error {
	active, err := tx.ActiveItemsOn(ctx, repoID, numbers)
	if err != nil {
		return err
	}
	stopped, err := tx.ItemsNeedingAPersonOn(ctx, repoID, numbers)
	if err != nil {
		return err
	}
	for _, row := range slices.Concat(active, stopped) {
		if spared != nil && spared(row) {
			continue
		}
		if row.Status.Stopped() {
			err = p.Items.Dismiss(ctx, tx, row.ID, why)
		} else {
			_, err = p.Items.Cancel(ctx, tx, row.ID, why, "")
		}
		if _, ended := errors.AsType[*work.Refusal](err); err != nil && !ended {
			return err
		}
	}
	return nil
}
