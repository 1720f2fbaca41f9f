package pause

import (
	"context"
	"errors"
	"fmt"
	"syscall"
	"time"

	"github.com/atelier-works/factory/internal/db"
	"github.com/atelier-works/factory/internal/flow"
	"github.com/atelier-works/factory/internal/github"
	"github.com/atelier-works/factory/internal/gitwt"
	"github.com/atelier-works/factory/internal/notify"
	"github.com/atelier-works/factory/internal/work"
)

const (
	githubBack flow.Topic = "github"

	githubDown  = "github_down"
	githubToken = "github_token"

	// quietFaults is how many tries in a row may fail before that counts as an outage.
	quietFaults = 4
)

// classify is the one place where an error of GitHub, git or the disk becomes a wait or a stop.
func (p *Pauses) classify(ctx context.Context, r *flow.Run, err error) error {
	if wait := p.Fault(ctx, err, r.Waits() >= quietFaults); wait != nil {
		return wait
	}
	return stopFor(err)
}

// Fault returns the wait for an error that is a fault of the environment, and
// nil for any other. It raises the fault's notice; for one that may be a mere
// hiccup, only if the caller has seen it persist.
func (p *Pauses) Fault(ctx context.Context, err error, persists bool) *flow.Wait {
	// A notice that cannot be stored is raised at the next try.
	raise := func(notice notify.Notice) { _ = p.notifier.RaiseNow(ctx, notice) }

	if limit, ok := errors.AsType[*github.RateLimitError](err); ok {
		length := max(limit.Left, time.Second)
		if limit.Limit == github.LimitPacing {
			// The allowance is this instance's share, and another may have room sooner.
			return &flow.Wait{For: min(length, time.Minute), Reason: "its turn to write to GitHub"}
		}
		if limit.Credential == "" { // with several credentials, the others go on
			_ = p.Begin(ctx, GitHubRateLimit, length, fmt.Sprintf("Work goes on by itself in %s.", length.Round(time.Second)))
		}
		return &flow.Wait{For: length, Reason: "GitHub's rate limit"}
	}
	switch {
	case github.Unavailable(err) || errors.Is(err, gitwt.ErrUnavailable):
		if persists {
			raise(notify.Notice{
				Code: githubDown, Title: "GitHub is unavailable",
				Message: work.Sentence("The last answer: " + err.Error()), Next: "Work waits and goes on by itself.",
			})
		}
		return &flow.Wait{Reason: "GitHub", Topic: githubBack, Fault: true}
	case errors.Is(err, github.ErrTokenRefused):
		raise(notify.Notice{
			Code: githubToken, Title: "GitHub refuses the token",
			Message: "It has expired or was revoked.", Next: "Work waits: replace the token and restart factory.",
		})
		return &flow.Wait{Reason: "a GitHub token that works", Topic: githubBack, Fault: true}
	case errors.Is(err, gitwt.ErrDiskFull) || errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT):
		raise(p.disk.notice())
		return &flow.Wait{Reason: "room on the disk", Topic: diskFreed, Fault: true}
	case errors.Is(err, gitwt.ErrDamaged):
		return &flow.Wait{Reason: "the mirror to be rebuilt", Fault: true}
	}
	return nil
}

// GitHubAnswers is called after a good poll. It clears the notices that are older than
// the poll, once no run is failing either, since reads can work while writes do not.
func (p *Pauses) GitHubAnswers(ctx context.Context, polledAt time.Time) error {
	news := map[string]string{githubDown: "GitHub is answering again", githubToken: "GitHub accepts the token again"}
	for code, title := range news {
		standing, err := p.db.NoticeStandsSince(ctx, code, polledAt)
		if err != nil {
			return err
		}
		if !standing {
			continue
		}
		if failing, err := p.db.CountRunsWaitingOn(ctx, string(githubBack)); err != nil || failing > 0 {
			return err
		}
		if err := p.notifier.ClearNow(ctx, code, "", title); err != nil {
			return err
		}
	}
	return nil
}

// Recovered cuts short the backing-off of runs, after a periodic job has found a fault gone.
func (p *Pauses) Recovered(ctx context.Context, tx *db.Tx) error {
	return p.engine.Wake(ctx, tx, githubBack)
}

// stopFor gives a person's words for the refusals of GitHub and git.
func stopFor(err error) error {
	const retry = ", then run `factory retry {id}`."
	stop := func(code, next string) *work.Stop {
		return work.NewStop(work.NeedsHuman, work.AtStep, code, work.Sentence(err.Error()), next+retry)
	}
	refusedPush := func(code, next string) *work.Stop {
		refused := stop(code, next)
		refused.Reason.Next += " Or add `--note TEXT`, and Claude makes another commit."
		return refused
	}
	_, workflow := errors.AsType[*gitwt.WorkflowError](err)
	switch {
	case errors.Is(err, github.ErrArchived) || errors.Is(err, gitwt.ErrArchived):
		return stop("repository_archived", "Unarchive the repository")
	case errors.Is(err, github.ErrGone):
		return &work.Stop{Status: work.Cancelled, Reason: work.Gone}
	case errors.Is(err, github.ErrNotFound) || errors.Is(err, gitwt.ErrAccess) || errors.Is(err, github.ErrNoToken):
		// GitHub can be slow to show what was just made, so these get their tries.
		unreachable := stop(work.Unreachable, "Check that the repository exists and that the token may write to it")
		unreachable.AfterTries = true
		return unreachable
	case github.Forbidden(err):
		return stop("permission_missing", "Give the token that permission")
	case workflow:
		return refusedPush("workflow_permission", "Give the token the Workflows permission (`workflow` for a classic one)")
	case errors.Is(err, gitwt.ErrRules):
		return refusedPush("push_refused", "Let factory's account push to its `factory/` branches")
	case errors.Is(err, gitwt.ErrEmpty):
		return stop("repository_empty", "Push a first commit")
	case errors.Is(err, gitwt.ErrNoBranch):
		return stop("branch_missing", "Create the branch or correct `base_branch`")
	}
	return err
}
