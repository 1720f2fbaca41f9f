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

// labelledKinds lists the kinds of item that a label starts.
var labelledKinds = []work.Kind{work.Issue, work.PRReview, work.PRFix}

// Nominate notes the labels that the entries carry, and forgets those that they have lost.
func (c *Claims) Nominate(ctx context.Context, tx *db.Tx, cfg *config.Config, repoID int64, entries []github.Entry) error {
	key, err := perRepoKeyOf(ctx, tx.Queries, cfg, repoID)
	if err != nil {
		return err
	}
	wants := func(entry github.Entry, kind work.Kind) bool {
		return entry.Open && entry.Pull == (kind != work.Issue) && len(triggersOf(cfg, key, kind, entry.Labels)) > 0
	}
	if err := c.withdrawUnlabelled(ctx, tx, repoID, entries, wants); err != nil {
		return err
	}
	for _, entry := range entries {
		for _, kind := range labelledKinds {
			if !wants(entry, kind) {
				continue
			}
			if err := tx.Nominate(ctx, db.NominateParams{RepoID: repoID, Number: entry.Number, Kind: kind, UpdatedAt: entry.UpdatedAt}); err != nil {
				return err
			}
		}
	}
	return nil
}

func (c *Claims) withdrawUnlabelled(ctx context.Context, tx *db.Tx, repoID int64, entries []github.Entry, wants func(github.Entry, work.Kind) bool) error {
	byNumber := map[int]github.Entry{}
	for _, entry := range entries {
		byNumber[entry.Number] = entry
	}
	standing, err := tx.NominationsOn(ctx, repoID, slices.Collect(maps.Keys(byNumber)))
	if err != nil {
		return err
	}
	for _, row := range standing {
		if entry := byNumber[row.Number]; !wants(entry, row.Kind) && !entry.UpdatedAt.Before(row.UpdatedAt) {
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
	return c.dropNomination(ctx, tx, n)
}
