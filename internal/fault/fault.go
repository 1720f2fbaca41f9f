// Package fault reads the errors of GitHub, git and the host: which are waited
// out at no cost to an item, and which stop it with words for a person.
package fault

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/atelier-works/factory/internal/db"
	"github.com/atelier-works/factory/internal/disk"
	"github.com/atelier-works/factory/internal/flow"
	"github.com/atelier-works/factory/internal/github"
	"github.com/atelier-works/factory/internal/gitwt"
	"github.com/atelier-works/factory/internal/notify"
	"github.com/atelier-works/factory/internal/pause"
	"github.com/atelier-works/factory/internal/work"
)

const (
	githubBack flow.Topic = "github"

	githubToken   = "github_token"
	githubRetired = "github_api_retired"

	// quietFaults is how many tries in a row may fail before that counts as an outage.
	quietFaults = 4
)

// Classifier decides what follows an error, and keeps the notices about GitHub's faults.
type Classifier struct {
	DB       *db.DB
	Engine   *flow.Engine
	Notifier *notify.Notifier
	Pauses   *pause.Pauses
	Disk     *disk.Monitor

	wasShort atomic.Bool // since ClearShortage was last called
}

// Classify is the one place where an error of GitHub, git or the host becomes a wait or a stop.
func (c *Classifier) Classify(ctx context.Context, r *flow.Run, err error) error {
	if wait := c.waitFor(ctx, r.ID, err, r.Waits() >= quietFaults); wait != nil {
		if wait.Topic == hostEased && r.Waits() >= triesBeforeLongWait {
			wait.For = longWait
		}
		return wait
	}
	return stopFor(err)
}

// WaitFor returns the wait for an error that is a fault of the environment, and
// nil for any other. It raises the fault's notice; for one that may be a mere
// hiccup, only if the caller has seen it persist.
func (c *Classifier) WaitFor(ctx context.Context, err error, persists bool) *flow.Wait {
	return c.waitFor(ctx, 0, err, persists)
}

func (c *Classifier) waitFor(ctx context.Context, runID int64, err error, persists bool) *flow.Wait {
	// A notice that cannot be stored is raised at the next try.
	raise := func(notice notify.Notice) { _ = c.Notifier.RaiseNow(ctx, notice) }

	// First, since a connection that finds no descriptor also looks like an outage.
	if short := work.ShortageIn(err); short != nil {
		return c.waitForShortage(ctx, short, persists)
	}
	if limit, ok := errors.AsType[*github.RateLimitError](err); ok {
		length := max(limit.Left, time.Second)
		if limit.Limit == github.LimitPacing {
			// The allowance is this instance's share, and another may have room sooner.
			return &flow.Wait{For: min(length, time.Minute), Reason: "its turn to write to GitHub"}
		}
		if limit.Credential == "" { // with several credentials, the others go on
			_ = c.Pauses.Begin(ctx, pause.GitHubRateLimit, length, fmt.Sprintf("Work goes on by itself in %s.", length.Round(time.Second)))
		}
		return &flow.Wait{For: length, Reason: "GitHub's rate limit"}
	}
	switch {
	case github.Unavailable(err) || errors.Is(err, gitwt.ErrUnavailable):
		if persists {
			_ = c.announceUnavailable(ctx, runID, err)
		}
		return &flow.Wait{Reason: "GitHub", Topic: githubBack, Fault: true}
	case errors.Is(err, github.ErrTokenRefused):
		raise(notify.Notice{
			Code: githubToken, Title: "GitHub refuses the token",
			Message: "It has expired or was revoked.", Next: "Work waits: replace the token and restart factory.",
		})
		return &flow.Wait{Reason: "a GitHub token that works", Topic: githubBack, Fault: true}
	case errors.Is(err, github.ErrRetired):
		raise(notify.Notice{
			Code: githubRetired, Title: "GitHub has retired the API that this factory uses",
			Message: "It answers every request with 410.", Next: "Work waits: upgrade factory.",
		})
		return &flow.Wait{Reason: "a newer factory", Topic: githubBack, Fault: true}
	case errors.Is(err, gitwt.ErrDamaged):
		return &flow.Wait{Reason: "the mirror to be rebuilt", Fault: true}
	}
	return nil
}

// GitHubAnswers is called after a poll has succeeded. It clears the notices about GitHub that are older
// than the poll, but only once no run is failing, since reads can work while writes do not.
// The repositories and owners in inDoubt keep their own notices.
func (c *Classifier) GitHubAnswers(ctx context.Context, polledAt time.Time, inDoubt []string) error {
	if err := c.clearFailing(ctx, inDoubt); err != nil {
		return err
	}
	news := map[string]string{
		pause.GitHubDownNotice: "GitHub is answering again", githubToken: "GitHub accepts the token again", githubRetired: "GitHub serves factory's API again",
	}
	for code, title := range news {
		standing, err := c.DB.NoticeStandsSince(ctx, code, polledAt)
		if err != nil {
			return err
		}
		if !standing {
			continue
		}
		if failing, err := c.DB.CountWaitsWithoutOwnNotice(ctx, string(githubBack), repositoryFailing); err != nil || failing > 0 {
			return err
		}
		if err := c.Notifier.ClearNow(ctx, code, "", title); err != nil {
			return err
		}
	}
	return nil
}

// Recovered cuts short the backing-off of runs, after a periodic job has found a fault gone.
func (c *Classifier) Recovered(ctx context.Context, tx *db.Tx) error {
	return c.Engine.Wake(ctx, tx, githubBack)
}
