package claim

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/atelier-works/factory/internal/config"
	"github.com/atelier-works/factory/internal/db"
	"github.com/atelier-works/factory/internal/flow"
	"github.com/atelier-works/factory/internal/notify"
	"github.com/atelier-works/factory/internal/work"
)

// nominationState is why a label was left where it is. Such a label costs no request
// until its issue changes or what it waits for is over.
type nominationState string

const (
	refused  nominationState = "refused"
	deferred nominationState = "deferred"  // until the active item ends
	behindPR nominationState = "behind_pr" // until the pull request is closed
)

// The codes of the notices about a label.
const (
	refusedNotice  = "claim_refused"
	deferredNotice = "claim_deferred"
)

// Start starts a claim for each nomination of these kinds that is due and has none.
func (c *Claims) Start(ctx context.Context, cfg *config.Config, kinds ...work.Kind) error {
	rows, err := c.DB.UnattendedNominations(ctx, cfg.PriorityLabels)
	if err != nil {
		return err
	}
	for _, row := range rows {
		if !slices.Contains(kinds, row.Kind) {
			continue
		}
		n := nominee{RepoID: row.RepoID, Number: row.Number, Kind: row.Kind, UpdatedAt: row.UpdatedAt, Version: row.Version}
		err := c.DB.Tx(ctx, func(tx *db.Tx) error {
			_, err := flow.StartWith(ctx, c.Engine, tx, flow.RunSpec{Flow: claimFlow, Key: n.key(), Party: n.RepoID, Rank: row.Rank}, n)
			return err
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// drop ends a claim that starts nothing.
func (a claimRun) drop(ctx context.Context, tx *db.Tx) error {
	return a.dropNomination(ctx, tx, a.nominee)
}

// dropNomination clears a nomination's notices and forgets it, unless a poll has renewed it meanwhile.
func (c *Claims) dropNomination(ctx context.Context, tx *db.Tx, n nominee) error {
	err := tx.DropNomination(ctx, db.DropNominationParams{RepoID: n.RepoID, Number: n.Number, Kind: n.Kind, Version: n.Version})
	if err != nil {
		return err
	}
	if err := c.Notifier.Clear(ctx, tx, refusedNotice, n.key(), ""); err != nil {
		return err
	}
	return c.Notifier.Clear(ctx, tx, deferredNotice, n.key(), "")
}

// leave keeps the label where it is, and says why once.
func (a claimRun) leave(why nominationState, seen labelReading, message string) flow.Ending {
	notice := notify.Notice{
		Code: deferredNotice, Subject: a.key(), RepoID: a.RepoID, URL: seen.URL,
		Title: a.ref() + " has to wait", Message: message,
	}
	if why == refused {
		notice.Code, notice.Title = refusedNotice, a.ref()+" was not claimed"
	}
	return func(ctx context.Context, tx *db.Tx) error {
		err := tx.SettleNomination(ctx, db.SettleNominationParams{
			RepoID: a.RepoID, Number: a.Number, Kind: a.Kind, State: string(why), Seen: seen.UpdatedAt,
		})
		if err != nil {
			return err
		}
		return a.Notifier.Raise(ctx, tx, notice)
	}
}

// claimFailed treats a claim that cannot be made, say for want of a permission, as a refusal.
func (c *Claims) claimFailed(r *flow.Run, failure *flow.Failure) flow.Ending {
	a, err := c.begin(r)
	if err != nil && !flow.IsWait(err) {
		return nil // the nomination stands, and the next poll tries again
	}
	message := fmt.Sprintf("%s. Mend that, then remove the label and add it again.", strings.TrimSuffix(failure.Message, "."))
	return a.leave(refused, labelReading{UpdatedAt: a.UpdatedAt}, message)
}
