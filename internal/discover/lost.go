package discover

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/atelier-works/factory/internal/db"
	"github.com/atelier-works/factory/internal/github"
	"github.com/atelier-works/factory/internal/notify"
)

const (
	// firstRetryAfter spaces out the requests for what cannot be reached, which GitHub counts.
	firstRetryAfter = 30 * time.Second

	unreachableNotice = "repository_unreachable"
)

// unreachable reports whether an error is about one repository or owner, and will last.
func unreachable(err error) bool {
	return github.Denied(err) || github.Incompatible(err) ||
		errors.Is(err, github.ErrNoToken) || errors.Is(err, github.ErrArchived) || errors.Is(err, errOtherOwner)
}

// lostRepos remembers what cannot be reached, and keeps a notice standing for each.
type lostRepos struct {
	db       *db.DB
	notifier *notify.Notifier

	mu   sync.Mutex
	lost map[string]backoff // by the notice's subject: a name in the config, or else a repository's id
}

type backoff struct {
	rest    time.Duration
	retryAt time.Time
}

func subjectOf(repo db.Repository) string {
	return cmp.Or(repo.ConfigName, strconv.FormatInt(repo.ID, 10))
}

// loadNotices takes over the standing notices, and clears those about what the config has dropped.
func (r *lostRepos) loadNotices(ctx context.Context, names []string) error {
	subjects, err := r.db.StandingNoticeSubjects(ctx, unreachableNotice)
	if err != nil {
		return err
	}
	lost := map[string]backoff{}
	for _, subject := range subjects {
		kept := slices.Contains(names, subject)
		if id, notID := strconv.ParseInt(subject, 10, 64); !kept && notID == nil {
			if kept, err = r.db.RepositoryServed(ctx, id); err != nil {
				return err
			}
		}
		if kept {
			lost[subject] = backoff{}
		} else if err := r.notifier.ClearNow(ctx, unreachableNotice, subject, ""); err != nil {
			return err
		}
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.lost = lost
	return nil
}

// markLost raises the notice, and returns when to try again.
func (r *lostRepos) markLost(ctx context.Context, subject string, cause error) (time.Time, error) {
	r.mu.Lock()
	rest := min(max(2*r.lost[subject].rest, firstRetryAfter), refreshEvery)
	retryAt := time.Now().Add(rest)
	r.lost[subject] = backoff{rest: rest, retryAt: retryAt}
	r.mu.Unlock()
	return retryAt, r.notifier.RaiseNow(ctx, notify.Notice{
		Code: unreachableNotice, Subject: subject, Title: "A repository is not being served", Message: cause.Error(),
	})
}

func (r *lostRepos) markReachable(ctx context.Context, subject, name string) error {
	r.mu.Lock()
	_, wasLost := r.lost[subject]
	r.mu.Unlock()
	if !wasLost {
		return nil
	}
	if err := r.notifier.ClearNow(ctx, unreachableNotice, subject, name+" can be reached again"); err != nil {
		return err
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	delete(r.lost, subject)
	return nil
}

// resting reports whether a repository is to be left alone for now.
func (r *lostRepos) resting(repo db.Repository) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return len(r.lost) > 0 && time.Now().Before(r.lost[subjectOf(repo)].retryAt)
}

// report marks a repository as lost or reachable by the result of reading it.
// It returns only an error that may concern other repositories too.
func (r *lostRepos) report(ctx context.Context, repo db.Repository, err error) error {
	switch {
	case unreachable(err):
		_, err = r.markLost(ctx, subjectOf(repo), fmt.Errorf("%s: %w", repo.Name, err))
	case err == nil:
		err = r.markReachable(ctx, subjectOf(repo), repo.Name)
	}
	return err
}
