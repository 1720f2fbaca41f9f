package watch

import (
	"context"
	"slices"
	"time"

	"github.com/atelier-works/factory/internal/access"
	"github.com/atelier-works/factory/internal/config"
	"github.com/atelier-works/factory/internal/db"
	"github.com/atelier-works/factory/internal/github"
	"github.com/atelier-works/factory/internal/work"
)

// readDependency adds to the reading of someone else's pull request whether it is a dependency update, and what it changes.
func (pr pullRun) readDependency(ctx context.Context, row db.PullRequest, seen *pullReading) (err error) {
	pull := seen.Pull
	if !access.IsDependencyUpdate(pr.r.Config, pull) {
		return nil
	}
	seen.Bot, seen.ChangeID = pull.Author.Login, row.ChangeID
	if row.ChangeID == "" || row.HeadSHA != pull.HeadSHA {
		seen.ChangeID, err = pr.ChangeID(ctx, pr.repo, pull.BaseRef, pull.HeadSHA)
	}
	return err
}

// recordBot lets go of a pull request that has ceased to count as a dependency update.
func recordBot(row *db.PullRequest, seen pullReading) {
	row.Bot = seen.Bot
	if !carried(row) {
		row.CI, row.CISHA, row.CIChecks, row.CIDueAt, row.Announced = "", "", nil, nil, ""
	}
}

// decideForBot reviews a dependency update before all else, so that its risk is told even if no repair succeeds.
func decideForBot(f facts, cfg *config.Config) action {
	switch {
	case !f.Reviewed:
		next := review(f, cfg)
		if next.Cause == work.NewCommits {
			next.Why = f.Bot + " proposes an update that has not been reviewed."
		}
		return next
	case f.CI == ciFailed && f.Mergeable != github.MergeConflicting && f.may(work.FailedCI, cfg):
		return repairCI(f)
	}
	// After a push the bot stops rebasing its branch, so factory pushes only to repair CI.
	handsOff := *cfg
	handsOff.Review.AutoFix, handsOff.CI.FixConflicts = false, false
	next := conclude(f, &handsOff)
	for i, blocker := range next.Blockers {
		if blocker.Code == work.Conflicts || blocker.Code == work.Behind || blocker.Code == work.CIMendedOnBase {
			next.Blockers[i].Bot, next.Blockers[i].PushedTo = f.Bot, f.Repaired
		}
	}
	if next.Verb == stuck && next.Blockers[0].Mover() == work.ByAuthor {
		next.Verb = wait
	}
	return next
}

func botCaveat(row *db.PullRequest, past history) string {
	if row.Bot != "" && past.repaired(row) {
		return work.BotLetsGo
	}
	return ""
}

// workload is the other work, which goes before that on a dependency update.
type workload struct {
	Items    []db.WorkUnderWayRow
	SpentUSD float64 // today
}

func readLoad(ctx context.Context, q *db.Queries, cfg *config.Config, now time.Time) (l workload, err error) {
	if l.Items, err = q.WorkUnderWay(ctx); err != nil {
		return l, err
	}
	l.SpentUSD, err = q.SpentSince(ctx, cfg.Timezone.Midnight(now, 0))
	return l, err
}

// hasRoom reports whether an update may start. It keeps the agents, and half of the day's money, for what people ask for.
func (l workload) hasRoom(cfg *config.Config) bool {
	working := 0
	for _, it := range l.Items {
		if it.Working && it.ByBot {
			return false
		} else if it.Working {
			working++
		}
	}
	return working < cfg.Claude.Concurrency && l.SpentUSD < cfg.Budget.DailyUSD/2
}

// heldRepos lists the repositories in which work on an update is waiting, such as for an outage.
// No other update starts there, but those of other repositories do.
func (l workload) heldRepos() (ids []int64) {
	for _, it := range l.Items {
		if it.ByBot {
			ids = append(ids, it.RepoID)
		}
	}
	return ids
}

// inTurn puts off the start of an item on a dependency update until there is room.
// followDependencies then makes the pull request due again.
func (pr pullRun) inTurn(ctx context.Context, tx *db.Tx, next action, now time.Time) (action, error) {
	if err := tx.LockDependencyTurn(ctx); err != nil {
		return next, err
	}
	l, err := readLoad(ctx, tx.Queries, pr.r.Config, now)
	if !l.hasRoom(pr.r.Config) || slices.Contains(l.heldRepos(), pr.RepoID) {
		next = waitFor(work.AwaitsTurn)
	}
	return next, err
}
