package claim

import (
	"context"
	"errors"
	"slices"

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
	byNumber := map[int]github.Entry{}
	var numbers, closed []int
	for _, entry := range entries {
		byNumber[entry.Number], numbers = entry, append(numbers, entry.Number)
		if !entry.Open {
			closed = append(closed, entry.Number)
		}
	}
	standing, err := tx.NominationsOn(ctx, repoID, numbers)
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
	for _, observe := range c.Observers {
		if err := observe(ctx, tx, repoID, entries); err != nil {
			return err
		}
	}
	if len(closed) == 0 {
		return nil
	}
	if err := tx.RenominateIssuesOfPullRequests(ctx, repoID, closed); err != nil {
		return err
	}
	return c.cancelClosed(ctx, tx, repoID, closed, byNumber)
}

func wants(cfg *config.Config, entry github.Entry, kind work.Kind) bool {
	return entry.Open && entry.Pull == (kind != work.Issue) && entry.HasLabel(Label(cfg, kind))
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

func (c *Claims) cancelClosed(ctx context.Context, tx *db.Tx, repoID int64, closed []int, entries map[int]github.Entry) error {
	active, err := tx.ActiveItemsOn(ctx, repoID, closed)
	if err != nil {
		return err
	}
	// An entry from before an item's trigger is about an earlier closing.
	active = slices.DeleteFunc(active, func(row db.Item) bool { return entries[row.Number].UpdatedAt.Before(row.TriggeredAt) })
	for _, row := range active {
		_, err := c.Items.Cancel(ctx, tx, row.ID, work.Closed, "")
		if _, ended := errors.AsType[*work.Refusal](err); err != nil && !ended {
			return err
		}
	}
	return nil
}
