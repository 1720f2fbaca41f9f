package watch

import (
	"context"
	"slices"

	"github.com/atelier-works/factory/internal/db"
	"github.com/atelier-works/factory/internal/work"
)

// recordOutcome keeps the account of one of factory's own pull requests, for the report on quality.
func recordOutcome(ctx context.Context, tx *db.Tx, row *db.PullRequest, seen pullReading, past history) error {
	if row.IssueItemID == nil {
		return nil
	}
	first, err := tx.GetCommit(ctx, *row.IssueItemID)
	if err != nil && !db.Missing(err) {
		return err
	}
	return tx.SavePullOutcome(ctx, db.SavePullOutcomeParams{
		ItemID: *row.IssueItemID, Number: row.Number, ClosedAt: row.ClosedAt, Merged: row.State == work.PullMerged,
		Helped: past.helped(row, seen, first.SHA),
	})
}

// helped reports whether anyone but factory has pushed to the pull request, or a person has asked for a change.
func (h history) helped(row *db.PullRequest, seen pullReading, firstSHA string) bool {
	own := func(sha string) bool {
		return sha == firstSHA || sha == row.OwnPushSHA || h.made(sha)
	}
	// A pull request may be merged before the update that factory asked for is seen.
	updated := !seen.Pull.Open && row.UpdateOf != "" && row.UpdateOf == row.HeadSHA
	asked := slices.ContainsFunc(h, func(it db.PullItemsRow) bool {
		return it.Kind == work.PRFix && it.Cause == "" || it.RequestID != 0
	})
	return !own(seen.Pull.HeadSHA) && !updated || asked || seen.RequestID != 0 || len(seen.Needs.ChangesAsked) > 0
}
