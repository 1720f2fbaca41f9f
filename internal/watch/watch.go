// Package watch follows a pull request after it is opened or labelled. It keeps
// the facts in a row, decides from them what comes next, and starts that as an item.
//
// A schedule's tick only finds the rows that are due. Each is then read by a
// flow of its own, so that one pull request never holds up another.
package watch

import (
	"context"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/atelier-works/factory/internal/config"
	"github.com/atelier-works/factory/internal/db"
	"github.com/atelier-works/factory/internal/flow"
	"github.com/atelier-works/factory/internal/github"
	"github.com/atelier-works/factory/internal/item"
	"github.com/atelier-works/factory/internal/notify"
	"github.com/atelier-works/factory/internal/pause"
	"github.com/atelier-works/factory/internal/post"
	"github.com/atelier-works/factory/internal/work"
)

const (
	pullFlow   = "watch-pull"
	ciFlow     = "watch-checks"
	updateFlow = "watch-update"
)

// Watcher is what watching works with.
type Watcher struct {
	DB       *db.DB
	Hub      *github.Hub
	Engine   *flow.Engine
	Items    *item.Items
	Notifier *notify.Notifier
	Pauses   *pause.Pauses
	// BranchPoint fetches a repository. It returns the commit of a branch, and the newest one of it that sha holds.
	BranchPoint func(ctx context.Context, repo work.Repo, branch, sha string) (tip, point string, err error)
	// ChangeID names what sha changes against a branch. A rebase leaves it as it is.
	ChangeID func(ctx context.Context, repo work.Repo, branch, sha string) (string, error)
	Poster   *post.Poster
	Config   func() *config.Config

	searches searches

	// compared remembers which jobs are worse than the base's, so that a later look downloads no log.
	compared *lru.Cache[jobPair, bool]
}

// Register adds the flows.
func (w *Watcher) Register() {
	w.compared, _ = lru.New[jobPair, bool](4096) // only a size below one is an error
	for _, def := range []flow.Definition{
		{Name: pullFlow, Run: w.look, Failed: w.onFailure(pullRun.lookFailed)},
		{Name: ciFlow, Run: w.checkCI, Failed: w.onFailure(pullRun.checkCIFailed)},
		{Name: updateFlow, Run: w.updateBranch, Failed: w.onFailure(pullRun.updateFailed)},
		{Name: closingFlow, Run: w.closeIssue, Failed: w.closingFailed},
	} {
		def.Lane, def.Priority, def.Transient = flow.Control, 3, true
		w.Engine.Register(def)
	}
}

// Observe makes due the pull requests that a listing shows to have changed.
func (w *Watcher) Observe(ctx context.Context, tx *db.Tx, repoID int64, entries []github.Entry) error {
	var numbers []int
	var times []time.Time
	var lastClosed time.Time
	for _, entry := range entries {
		if !entry.Pull {
			continue
		}
		numbers, times = append(numbers, entry.Number), append(times, entry.UpdatedAt)
		if !entry.Open && entry.UpdatedAt.After(lastClosed) {
			lastClosed = entry.UpdatedAt
		}
	}
	if len(numbers) == 0 {
		return nil
	}
	if err := tx.NudgePulls(ctx, repoID, numbers, times); err != nil || lastClosed.IsZero() {
		return err
	}
	// A base that moves does not show in its pull requests' update times, but most move by a merge.
	return tx.HintAtMovedBase(ctx, lastClosed, repoID)
}

// Follow tracks the pull requests that items name, and starts a look at each that is due.
func (w *Watcher) Follow(r *flow.Run) error {
	ctx, within := r.Context(), time.Duration(r.Config.TrackedPRDays)*24*time.Hour
	if err := w.DB.TrackOwnPulls(ctx); err != nil {
		return err
	}
	if err := w.DB.TrackLabelledPulls(ctx, within); err != nil {
		return err
	}
	if err := w.followDependencies(r); err != nil {
		return err
	}
	rows, err := w.DB.DuePulls(ctx, within)
	if err != nil {
		return err
	}
	return startAll(w, r, pullFlow, rows)
}

// FollowCI starts a reading of the checks of each commit whose CI has not settled, or has changed since it did.
func (w *Watcher) FollowCI(r *flow.Run) error {
	if err := w.recheck(r); err != nil {
		return err
	}
	rows, err := w.DB.PullsWithCIDue(r.Context())
	if err != nil {
		return err
	}
	return startAll(w, r, ciFlow, rows)
}

func startAll[Row db.DuePullsRow | db.PullsWithCIDueRow](w *Watcher, r *flow.Run, flowName string, due []Row) error {
	ctx := r.Context()
	for _, row := range due {
		p := ref(row)
		err := r.Tx(ctx, func(tx *db.Tx) error {
			_, err := flow.StartWith(ctx, w.Engine, tx, flow.RunSpec{Flow: flowName, Key: p.key(flowName), Party: p.RepoID}, p)
			return err
		})
		if err != nil {
			return err
		}
	}
	return nil
}
