package item

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/atelier-works/factory/internal/db"
	"github.com/atelier-works/factory/internal/work"
	"github.com/atelier-works/factory/internal/workflow"
)

// RefreshStandings has tx store the standing of all work on an issue or a pull request, as tx leaves it.
func RefreshStandings(ctx context.Context, tx *db.Tx, repoID int64, number int) {
	// An item and its pull request change under different locks. The lock on the standings makes the
	// later of two transactions see the earlier. It is taken last, so that its holder waits for no other lock.
	tx.BeforeCommit(fmt.Sprintf("standings %d %d", repoID, number), func() error {
		if err := tx.LockStandings(ctx, repoID); err != nil {
			return err
		}
		ids, err := tx.ItemsAround(ctx, repoID, number)
		if err != nil {
			return err
		}
		return storeStandings(ctx, tx.Queries, ids, true)
	})
}

// refreshAfterWait follows a run of an item as it starts or stops waiting.
func refreshAfterWait(ctx context.Context, tx *db.Tx, itemID int64) error {
	it, err := tx.Item(ctx, itemID)
	if err == nil {
		RefreshStandings(ctx, tx, it.Repo.ID, it.Number)
	}
	return err
}

// FillStandings gives a standing to each item that an earlier release stored.
func FillStandings(ctx context.Context, q *db.Queries) error {
	for after := int64(0); ; {
		ids, err := q.ItemsWithoutStanding(ctx, after, 2000)
		if err != nil || len(ids) == 0 {
			return err
		}
		// What another instance has stored meanwhile is newer.
		if err := storeStandings(ctx, q, ids, false); err != nil {
			return err
		}
		after = ids[len(ids)-1]
	}
}

func storeStandings(ctx context.Context, q *db.Queries, ids []int64, overwrite bool) error {
	rows, err := q.StandingFacts(ctx, ids)
	if err != nil {
		return err
	}
	items, err := withLatest(ctx, q, rows)
	if err != nil {
		return err
	}
	standings := map[int64]work.Standing{}
	for _, row := range rows {
		pull := work.PullFacts{
			State: row.PullState, Own: row.PullOwn, ByBot: row.PullByBot, Outdated: row.PullOutdated,
			Ready: row.PullReady, Stuck: row.PullStuck, Sentence: row.PullSentence,
			Latest: items[row.LatestID], LabelledID: row.LabelledID, PausedBy: row.PullPausedBy,
		}
		if err := json.Unmarshal(row.Readiness, &pull.Readiness); err != nil {
			return fmt.Errorf("decode the readiness of item %d's pull request: %w", row.ID, err)
		}
		standings[row.ID] = work.StandingOf(items[row.ID], pull)
	}
	encoded, err := json.Marshal(standings)
	if err != nil {
		return fmt.Errorf("encode the standings: %w", err)
	}
	return q.SaveStandings(ctx, encoded, overwrite)
}

// withLatest returns the facts of the rows' items, and of the latest item on each one's pull request.
func withLatest(ctx context.Context, q *db.Queries, rows []db.StandingFactsRow) (map[int64]work.ItemFacts, error) {
	items := map[int64]work.ItemFacts{}
	add := func(rows []db.StandingFactsRow) {
		for _, row := range rows {
			if workflow.Kind(row.Step).BuiltIn() {
				row.Step = ""
			}
			items[row.ID] = work.ItemFacts{
				ID: row.ID, Status: row.Status, Workflow: row.Workflow, Step: row.Step, Blockage: row.Blockage,
				Reason:    work.Reason{Code: row.ReasonCode, Message: row.ReasonMessage, Next: row.ReasonNext},
				RequestID: row.RequestID, RequestKind: work.RequestKind(row.RequestKind), WaitsFor: row.WaitsFor, ReplacedBy: row.ReplacedBy,
				Dismissal: row.Dismissal,
			}
		}
	}
	add(rows)
	var lacking []int64
	for _, row := range rows {
		if _, known := items[row.LatestID]; !known && row.LatestID != 0 {
			lacking = append(lacking, row.LatestID)
		}
	}
	if len(lacking) == 0 {
		return items, nil
	}
	more, err := q.StandingFacts(ctx, lacking)
	add(more)
	return items, err
}
