package claim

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

// triggered lists the kinds of item that a label starts.
var triggered = []work.Kind{work.Issue, work.PRReview, work.PRFix}

// Observe takes in what a listing shows of one repository: it nominates labels
// and cancels the work on what was closed. Seeing an entry twice is harmless.
func (c *Claims) Observe(ctx context.Context, tx *db.Tx, cfg *config.Config, repoID int64, entries []github.Entry) error {
	if err := c.withdrawUnlabelled(ctx, tx, cfg, repoID, entries); err != nil {
		return err
	}
	if err := nominate(ctx, tx, cfg, repoID, entries); err != nil {
		return err
	}
	for _, observe := range c.Observers {
		if err := observe(ctx, tx, repoID, entries); err != nil {
			return err
		}
	}
	return c.observeClosed(ctx, tx, repoID, entries)
}

func (c *Claims) withdrawUnlabelled(ctx context.Context, tx *db.Tx, cfg *config.Config, repoID int64, entries []github.Entry) error {
	byNumber := map[int]github.Entry{}
	for _, entry := range entries {
		byNumber[entry.Number] = entry
	}
	standing, err := tx.NominationsOn(ctx, repoID, slices.Collect(maps.Keys(byNumber)))
	if err != nil {
		return err
	}
	for _, row := range standing {
		if entry := byNumber[row.Number]; !wants(cfg, entry, row.Kind) && !entry.UpdatedAt.Before(row.UpdatedAt) {
			if err := c.withdraw(ctx, tx, row, entry); err != nil {
				return err
			}
		}
	}
	return nil
}

func nominate(ctx context.Context, tx *db.Tx, cfg *config.Config, repoID int64, entries []github.Entry) error {
	for _, entry := range entries {
		for _, kind := range triggered {
			if !wants(cfg, entry, kind) {
				continue
			}
			if err := tx.Nominate(ctx, db.NominateParams{RepoID: repoID, Number: entry.Number, Kind: kind, UpdatedAt: entry.UpdatedAt}); err != nil {
				return err
			}
		}
	}
	return nil
}

// observeClosed cancels the work on what was closed, and looks again at the labels that waited for that.
func (c *Claims) observeClosed(ctx context.Context, tx *db.Tx, repoID int64, entries []github.Entry) error {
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
	return c.cancelWork(ctx, tx, repoID, closed, work.Closed, func(row db.Item) bool { return closedAt[row.Number].Before(row.TriggeredAt) })
}

func wants(cfg *config.Config, entry github.Entry, kind work.Kind) bool {
	return entry.Open && entry.Pull == (kind != work.Issue) && entry.HasLabel(labelFor(cfg, kind))
}

// withdraw forgets a nomination whose label is gone or whose issue is closed.
func (c *Claims) withdraw(ctx context.Context, tx *db.Tx, row db.Nomination, entry github.Entry) error {
	n := nominee{RepoID: row.RepoID, Number: row.Number, Kind: row.Kind, Version: row.Version}
	if entry.Open && row.State == "new" {
		return nil // its claim may be what removed the label
	}
	if !entry.Open {
		if err := c.Engine.Cancel(ctx, tx, n.key()); err != nil {
			return err
		}
	}
	return attempt{Claims: c, nominee: n}.drop(ctx, tx)
}

// cancelWork cancels the active items on some numbers, apart from those that are spared.
func (c *Claims) cancelWork(ctx context.Context, tx *db.Tx, repoID int64, numbers []int, why work.Reason, spared func(db.Item) bool) error {
	active, err := tx.ActiveItemsOn(ctx, repoID, numbers)
	if err != nil {
		return err
	}
	for _, row := range active {
		if spared != nil && spared(row) {
			continue
		}
		_, err := c.Items.Cancel(ctx, tx, row.ID, why, "")
		if _, ended := errors.AsType[*work.Refusal](err); err != nil && !ended {
			return err
		}
	}
	return nil
}
