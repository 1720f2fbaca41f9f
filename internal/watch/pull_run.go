package watch

import (
	"context"
	"fmt"
	"time"

	"github.com/atelier-works/factory/internal/db"
	"github.com/atelier-works/factory/internal/flow"
	"github.com/atelier-works/factory/internal/github"
	"github.com/atelier-works/factory/internal/item"
	"github.com/atelier-works/factory/internal/notify"
	"github.com/atelier-works/factory/internal/pause"
	"github.com/atelier-works/factory/internal/work"
)

// ref names a tracked pull request.
type ref struct {
	RepoID int64 `json:"repo_id"`
	Number int   `json:"number"`
}

func (p ref) key(flowName string) string {
	return fmt.Sprintf("%s-%d-%d", flowName, p.RepoID, p.Number)
}

// pullRun is one run on a pull request.
type pullRun struct {
	*Watcher
	ref
	r      *flow.Run
	repo   work.Repo
	client *github.Client
}

// begin reads which pull request a run is about, and returns a wait while GitHub is not to be asked.
func (w *Watcher) begin(r *flow.Run) (pullRun, error) {
	pr, err := w.pullRunOf(r)
	if err != nil {
		return pr, err
	}
	return pr, w.Pauses.Check(r.Context(), pr.RepoID, pause.GitHub)
}

// onFailure makes a flow's Failed out of a method of pullRun.
func (w *Watcher) onFailure(end func(pullRun, *flow.Failure) flow.Ending) func(*flow.Run, *flow.Failure) flow.Ending {
	return func(r *flow.Run, failure *flow.Failure) flow.Ending {
		pr, err := w.pullRunOf(r)
		if err != nil {
			return nil
		}
		return end(pr, failure)
	}
}

func (w *Watcher) pullRunOf(r *flow.Run) (pullRun, error) {
	pr := pullRun{Watcher: w, r: r}
	var err error
	if pr.ref, err = flow.Input[ref](r); err != nil {
		return pr, err
	}
	if pr.repo, err = w.DB.Repo(r.Context(), pr.RepoID); err != nil {
		return pr, err
	}
	pr.client = w.Hub.Of(pr.repo)
	return pr, nil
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
	// The fingerprint is from before this change. If GitHub went back to that state, no recheck would notice.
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

// nextLook is when to look again at something that can change without any listing
// showing it. The longer it has been the same, the later that is.
func nextLook(since, now time.Time) *time.Time {
	return new(now.Add(min(max(now.Sub(since)/4, 10*time.Minute), 6*time.Hour)))
}
