package discover

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/atelier-works/factory/internal/db"
	"github.com/atelier-works/factory/internal/github"
	"github.com/atelier-works/factory/internal/notify"
)

// limitOfOneCredential finds in err a rate limit that holds for only one of several credentials.
func limitOfOneCredential(err error) (*github.RateLimitError, bool) {
	limit, ok := errors.AsType[*github.RateLimitError](err)
	return limit, ok && limit.Credential != ""
}

// unlessOneCredential drops such a limit. It is no failure of discovery, and has a notice of its own.
func unlessOneCredential(err error) error {
	if _, ok := limitOfOneCredential(err); ok {
		return nil
	}
	return err
}

const credentialLimitNotice = "github_credential_limit"

// announceLimits keeps a notice standing for each credential that has reached its rate limit while others go on.
func (p *Poller) announceLimits(ctx context.Context) error {
	var due []notify.Notice
	for _, limit := range p.Hub.Limited() {
		due = append(due, notify.Notice{
			Code: credentialLimitNotice, Subject: limit.Credential, Title: "GitHub's rate limit is reached for " + limit.Credential,
			Message: fmt.Sprintf("That token's work goes on by itself in %s. The others are not held up.", limit.Left.Round(time.Second)),
		})
	}
	passed := func(credential string) string { return "GitHub's rate limit has passed for " + credential }
	return syncNotices(ctx, p.DB, p.Notifier, credentialLimitNotice, due, passed)
}

// syncNotices makes due the only standing notices of a code. news gives what is said when the notice about a subject is cleared.
func syncNotices(ctx context.Context, database *db.DB, notifier *notify.Notifier, code string, due []notify.Notice, news func(subject string) string) error {
	standing, err := database.StandingNoticeSubjects(ctx, code)
	if err != nil {
		return err
	}
	for _, notice := range due {
		if slices.Contains(standing, notice.Subject) {
			continue
		}
		if err := notifier.RaiseNow(ctx, notice); err != nil {
			return err
		}
	}
	for _, subject := range standing {
		if slices.ContainsFunc(due, func(notice notify.Notice) bool { return notice.Subject == subject }) {
			continue
		}
		if err := notifier.ClearNow(ctx, code, subject, news(subject)); err != nil {
			return err
		}
	}
	return nil
}
