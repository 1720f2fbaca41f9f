package pause

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/atelier-works/factory/internal/config"
	"github.com/atelier-works/factory/internal/db"
	"github.com/atelier-works/factory/internal/notify"
	"github.com/atelier-works/factory/internal/work"
)

const (
	longestPause  = 365 * 24 * time.Hour
	longestReason = 500 // characters
)

// Request is a person's wish to pause something.
type Request struct {
	For    time.Duration
	Reason string
	By     string
}

func (r Request) check() error {
	switch {
	case r.For < time.Second || r.For > longestPause:
		return work.Refuse("invalid", fmt.Sprintf("duration: it has to be from 1s to %s", config.Duration(longestPause)))
	case strings.TrimSpace(r.Reason) == "":
		return work.Refuse("invalid", "reason: say why, for whoever finds that work has stopped")
	case utf8.RuneCountInString(r.Reason) > longestReason:
		return work.Refuse("invalid", fmt.Sprintf("reason: it is over the limit of %d characters", longestReason))
	}
	return nil
}

func (r Request) row(kind string, scope Scope, repoID int64) db.InsertPauseParams {
	return db.InsertPauseParams{
		Kind: kind, Scope: string(scope), RepoID: db.ID(repoID), Reason: work.Line(r.Reason), Length: r.For, CreatedBy: r.By,
	}
}

// Hold pauses claims and agent starts in a repository, or everywhere for the
// zero Repo. Agents that are running finish. It returns the hold's id.
func (p *Pauses) Hold(ctx context.Context, repo work.Repo, request Request) (id int64, err error) {
	if err := request.check(); err != nil {
		return 0, err
	}
	err = p.db.Tx(ctx, func(tx *db.Tx) error {
		if id, err = tx.InsertPause(ctx, request.row("hold", Work, repo.ID)); err != nil {
			return err
		}
		return p.notifier.Send(ctx, tx, notify.Message{
			Event: notify.Held, Text: request.Reason, Next: fmt.Sprintf("`factory release %d` ends it early.", id),
			Title: fmt.Sprintf("%s holds new work in %s for %s", request.By, cmp.Or(repo.Name, "every repository"), config.Duration(request.For)),
		})
	})
	return id, err
}

// Release ends a hold, or overrules an outage. It does nothing to one that is over.
func (p *Pauses) Release(ctx context.Context, id int64, by string) error {
	return p.db.Tx(ctx, func(tx *db.Tx) error {
		hold, err := tx.ReleaseHold(ctx, id)
		if db.Missing(err) {
			return nil
		}
		if err != nil {
			return err
		}
		if Cause(hold.Code) == DailyBudget {
			return work.Refuse("budget_spent", "a spent budget cannot be released; raise `budget.daily_usd` and send factory SIGHUP")
		}
		if err := p.notifier.Clear(ctx, tx, hold.Code, "", ""); err != nil { // an outage's notice
			return err
		}
		if err := p.engine.Wake(ctx, tx, Lifted); err != nil {
			return err
		}
		return p.notifier.Send(ctx, tx, notify.Message{Event: notify.Held, Title: fmt.Sprintf("%s released hold %d", by, id), Text: hold.Reason})
	})
}

// Freeze makes a schedule skip its ticks, in place of any freeze that it has.
func (p *Pauses) Freeze(ctx context.Context, schedule string, request Request) error {
	if err := request.check(); err != nil {
		return err
	}
	return p.db.Tx(ctx, func(tx *db.Tx) error {
		if err := tx.LockSchedule(ctx, schedule); err != nil {
			return err
		}
		if _, err := tx.DeleteFreeze(ctx, schedule); err != nil {
			return err
		}
		if _, err := tx.InsertPause(ctx, request.row("freeze", Scope(schedule), 0)); err != nil {
			return err
		}
		return p.notifier.Send(ctx, tx, notify.Message{
			Event: notify.Held, Text: request.Reason, Next: fmt.Sprintf("`factory schedules thaw %s` ends it early.", schedule),
			Title: fmt.Sprintf("%s froze the schedule %s for %s", request.By, schedule, config.Duration(request.For)),
		})
	})
}

// Thaw ends a schedule's freeze, if it has one.
func (p *Pauses) Thaw(ctx context.Context, schedule, by string) error {
	return p.db.Tx(ctx, func(tx *db.Tx) error {
		thawed, err := tx.DeleteFreeze(ctx, schedule)
		if err != nil || thawed == 0 {
			return err
		}
		return p.notifier.Send(ctx, tx, notify.Message{Event: notify.Held, Title: by + " thawed the schedule " + schedule})
	})
}
