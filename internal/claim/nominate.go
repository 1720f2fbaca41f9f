package claim

import (
	"context"
	"maps"
	"slices"

	"github.com/atelier-works/factory/internal/config"
	"github.com/atelier-works/factory/internal/db"
	"github.com/atelier-works/factory/internal/github"
	"github.com/atelier-works/factory/internal/work"
)

// triggered lists the kinds of item that a label starts.
var triggered = []work.Kind{work.Issue, work.PRReview, work.PRFix}

func labelFor(cfg *config.Config, kind work.Kind) string {
	return map[work.Kind]string{work.Issue: cfg.TriggerLabel, work.PRReview: cfg.ReviewLabel, work.PRFix: cfg.FixLabel}[kind]
}

// Labels are those that start an item.
func Labels(cfg *config.Config) (names []string) {
	for _, kind := range triggered {
		names = append(names, labelFor(cfg, kind))
	}
	return names
}

// Nominate notes the labels that the entries carry, and forgets those that they have lost.
func (c *Claims) Nominate(ctx context.Context, tx *db.Tx, cfg *config.Config, repoID int64, entries []github.Entry) error {
	if err := c.withdrawUnlabelled(ctx, tx, cfg, repoID, entries); err != nil {
		return err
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
	return nil
}

func wants(cfg *config.Config, entry github.Entry, kind work.Kind) bool {
	return entry.Open && entry.Pull == (kind != work.Issue) && entry.HasLabel(labelFor(cfg, kind))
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
