package watch

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/atelier-works/factory/internal/db"
	"github.com/atelier-works/factory/internal/flow"
	"github.com/atelier-works/factory/internal/github"
	"github.com/atelier-works/factory/internal/pause"
)

const (
	recheckBatch = 50
	// recheckPause is the time between two queries once every head is old.
	recheckPause = 150 * time.Second
	// unansweredLookIn bounds how long a pull request goes unread while no recheck answers for it.
	unansweredLookIn = time.Hour
)

// recheck finds the changes that no listing shows: a check that turns red or green,
// a base that moves, a new rule. It makes one query, and only makes rows due.
func (w *Watcher) recheck(r *flow.Run) error {
	ctx := r.Context()
	rows, err := w.DB.TakeRechecks(ctx, recheckPause, recheckBatch)
	if err != nil || len(rows) == 0 {
		return err
	}
	summaries, err := w.summarise(r, rows)
	if err != nil {
		return err
	}
	return w.noteSummaries(ctx, rows, summaries)
}

// summarise returns empty summaries if GitHub cannot be asked. The reading of
// checks must go on without them, and it reports any lasting fault itself.
func (w *Watcher) summarise(r *flow.Run, rows []db.TakeRechecksRow) ([]github.PullSummary, error) {
	ctx, empty := r.Context(), make([]github.PullSummary, len(rows))
	if err := w.Pauses.Check(ctx, rows[0].RepoID, pause.GitHub); flow.IsWait(err) {
		return empty, nil
	} else if err != nil {
		return nil, err
	}
	pulls := make([]github.PullRef, len(rows))
	for i, row := range rows {
		pulls[i] = github.PullRef{Repo: w.Hub.Repo(row.RepoID, row.RepoName), Number: row.Number}
	}
	summaries, err := w.Hub.PullSummaries(ctx, pulls)
	if err != nil && ctx.Err() == nil {
		r.Log.Warn("Pull requests could not be rechecked", "error", err)
		return empty, nil
	}
	return summaries, ctx.Err()
}

// pullKeys names some pull requests, in the form that a query takes.
type pullKeys struct {
	repoIDs []int64
	numbers []int
}

func (k *pullKeys) add(row db.TakeRechecksRow) {
	k.repoIDs, k.numbers = append(k.repoIDs, row.RepoID), append(k.numbers, row.Number)
}

func (w *Watcher) noteSummaries(ctx context.Context, rows []db.TakeRechecksRow, summaries []github.PullSummary) error {
	var unanswered, undecided, changed pullKeys
	var fingerprints []string
	for i, row := range rows {
		switch fingerprint := fingerprintOf(summaries[i], ciState(row.CI)); {
		case !summaries[i].Found:
			unanswered.add(row)
		case summaries[i].MergeState == github.StateUnknown: // asking has set GitHub to work it out
			undecided.add(row)
		case fingerprint != row.Fingerprint:
			changed.add(row)
			fingerprints = append(fingerprints, fingerprint)
		}
	}
	return errors.Join(
		w.DB.LookWithin(ctx, unansweredLookIn, unanswered.repoIDs, unanswered.numbers),
		w.DB.RecheckSoon(ctx, undecided.repoIDs, undecided.numbers),
		w.DB.NoteFingerprints(ctx, changed.repoIDs, changed.numbers, fingerprints),
	)
}

// fingerprintOf leaves the base out unless its checks matter, so that a merge does not have every pull request read.
func fingerprintOf(summary github.PullSummary, ci ciState) string {
	if ci != ciFailed && ci != ciFailedOnBase {
		summary.Base = github.CommitSummary{}
	}
	return fmt.Sprintln(summary.MergeState, summary.ReviewDecision, summary.Head, summary.Base)
}
