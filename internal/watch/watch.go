// Package watch follows a pull request after it is opened or labelled. It keeps
// the facts in a row, decides from them what comes next, and starts that as an item.
//
// A schedule's tick only finds the rows that are due. Each is then read by a
// flow of its own, so that one pull request never holds up another.
package watch

import (
	"context"
	"fmt"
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
	w.Engine.Register(flow.Definition{Name: pullFlow, Lane: flow.Control, Priority: 3, Transient: true, Run: w.look, Failed: w.lookFailed})
	w.Engine.Register(flow.Definition{Name: ciFlow, Lane: flow.Control, Priority: 3, Transient: true, Run: w.checkCI, Failed: w.ciFailed})
	w.Engine.Register(flow.Definition{Name: updateFlow, Lane: flow.Control, Priority: 3, Transient: true, Run: w.updateBranch, Failed: w.updateFailed})
	w.registerClosing()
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
	due := make([]ref, len(rows))
	for i, row := range rows {
		due[i] = ref(row)
	}
	return w.startAll(r, pullFlow, due)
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
	due := make([]ref, len(rows))
	for i, row := range rows {
		due[i] = ref(row)
	}
	return w.startAll(r, ciFlow, due)
}

// ref names a tracked pull request.
type ref struct {
	RepoID int64 `json:"repo_id"`
	Number int   `json:"number"`
}

func (p ref) key(flowName string) string {
	return fmt.Sprintf("%s-%d-%d", flowName, p.RepoID, p.Number)
}

func (w *Watcher) startAll(r *flow.Run, flowName string, due []ref) error {
	ctx := r.Context()
	for _, p := range due {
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

// pullRun is one run on a pull request.
type pullRun struct {
	*Watcher
	ref
	r      *flow.Run
	repo   work.Repo
	client *github.Client
}

func (w *Watcher) begin(r *flow.Run) (pullRun, error) {
	pr := pullRun{Watcher: w, r: r}
	var err error
	if pr.ref, err = flow.Input[ref](r); err != nil {
		return pr, err
	}
	row, err := w.DB.GetRepository(r.Context(), pr.RepoID)
	if err != nil {
		return pr, err
	}
	pr.repo, pr.client = row.Work(), w.Hub.Repo(row.ID, row.Name)
	return pr, w.Pauses.Check(r.Context(), pr.RepoID, pause.GitHub)
}

func (pr pullRun) headline(row *db.PullRequest, what string) string {
	return notify.Headline(work.IssueRef{Repo: pr.repo.Name, Number: pr.Number}.String(), what, row.Title)
}

// update changes the row under its lock. now is the database's time.
func (pr pullRun) update(ctx context.Context, tx *db.Tx, change func(row *db.PullRequest, now time.Time) error) error {
	row, err := tx.LockPull(ctx, pr.RepoID, pr.Number)
	if db.Missing(err) { // it went with its items
		return nil
	}
	if err != nil {
		return err
	}
	now, err := tx.Now(ctx)
	if err != nil {
		return err
	}
	before := row
	if err := change(&row, now); err != nil {
		return err
	}
	// A fingerprint vouches only for what was read after it was taken, and GitHub may yet return to it.
	if row.CI != before.CI || row.Standing != before.Standing {
		row.Fingerprint, row.RecheckAt = "", now
	}
	item.RefreshStandings(ctx, tx, row.RepoID, row.Number)
	return tx.SavePull(ctx, db.SavePullParams{
		RepoID: row.RepoID, Number: row.Number, Title: row.Title, URL: row.URL, State: row.State,
		Standing: row.Standing, Stuck: row.Stuck, Ready: row.Ready, BaseBranch: row.BaseBranch,
		HeadSHA: row.HeadSHA, HeadSeenAt: row.HeadSeenAt, OwnPushSHA: row.OwnPushSHA, ReviewedSHA: row.ReviewedSHA,
		Readiness: row.Readiness, Conflicting: row.Conflicting, FeedbackID: row.FeedbackID, RequestID: row.RequestID,
		Announced: row.Announced, RequiredChecks: row.RequiredChecks,
		UpdateOf: row.UpdateOf, UpdateUntil: row.UpdateUntil, UpdatedFrom: row.UpdatedFrom,
		Fingerprint: row.Fingerprint, RecheckAt: row.RecheckAt, Bot: row.Bot, ChangeID: row.ChangeID,
		CI: row.CI, CISHA: row.CISHA, CIChecks: row.CIChecks, CIRerun: row.CIRerun, CISince: row.CISince, CIDueAt: row.CIDueAt,
		FixRounds: row.FixRounds, CIRounds: row.CIRounds, ConflictRounds: row.ConflictRounds,
		ReadyAt: row.ReadyAt, MergedAt: row.MergedAt, ClosedAt: row.ClosedAt,
		ReadAt: row.ReadAt, ReadSince: row.ReadSince, Confirmed: row.Confirmed, EventsSeen: row.EventsSeen, DueAt: row.DueAt,
	})
}

// carried reports whether factory sees a pull request through until it is ready: its own, or a dependency update.
func carried(row *db.PullRequest) bool { return row.IssueItemID != nil || row.Bot != "" }

// nextLook is when to look again at something that has been the same since a
// time, and that can change without any listing showing it.
func nextLook(since, now time.Time) *time.Time {
	return new(now.Add(min(max(now.Sub(since)/4, 10*time.Minute), 6*time.Hour)))
}
