package daemon

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/atelier-works/factory/internal/github"
	"github.com/atelier-works/factory/internal/notify"
)

const (
	tokenExpiring = "github_token_expiring"
	// tokenWarning spans a week's holiday.
	tokenWarning = 10 * 24 * time.Hour
)

// watchToken keeps a notice standing while one of this host's tokens is about to expire.
func (d *Daemon) watchToken(ctx context.Context) error {
	// GitHub tells the expiry with its answers, so without one nothing is known. It is asked only once.
	_, unanswered := d.hub.Self(ctx)
	if expiry, known := d.hub.TokenExpiry(); known && time.Until(expiry.At) < tokenWarning {
		return d.notifier.RaiseNow(ctx, notify.Notice{
			Code: tokenExpiring, Subject: d.host, Title: "A GitHub token is about to expire",
			Message: fmt.Sprintf("The %s token on %s expires on %s.",
				expiry.Credential, d.host, expiry.At.In(d.config().Location()).Format("2 January at 15:04 MST")),
			Next: "Replace it and restart factory.",
		})
	}
	hosts, err := d.db.StandingNoticeSubjects(ctx, tokenExpiring)
	if err == nil && unanswered == nil && slices.Contains(hosts, d.host) {
		err = d.notifier.ClearNow(ctx, tokenExpiring, d.host, "The GitHub token on "+d.host+" was renewed")
	}
	return err
}

// registerAccount lets a later start, with another account's token, know this account's posts.
func (d *Daemon) registerAccount(ctx context.Context, self github.User) (others []github.User, err error) {
	rows, err := d.db.RegisterAccount(ctx, self.ID, self.Login)
	for _, row := range rows {
		others = append(others, github.User{ID: row.ID, Login: row.Login})
	}
	return others, err
}
