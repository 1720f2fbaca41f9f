package daemon

import (
	"context"
	"os"
	"time"

	"golang.org/x/term"

	"github.com/atelier-works/factory/internal/api"
	"github.com/atelier-works/factory/internal/console"
	"github.com/atelier-works/factory/internal/view"
)

// buildConsole makes the Console.
func (d *Daemon) buildConsole(context.Context) error {
	if d.config().Console.OAuthClientID != "" && d.Secrets.OAuthClientSecret.IsZero() {
		return &SetupError{"console.oauth_client_id is set, but FACTORY_OAUTH_CLIENT_SECRET is not; set it to the OAuth app's client secret"}
	}
	pages := console.New(console.Options{
		Config: d.config, LocalURL: d.URL(), APIToken: d.apiToken, OAuthSecret: d.Secrets.OAuthClientSecret, Masker: d.Masker, Log: d.Log,
		DB: d.db, Hub: d.hub, View: view.Reader{DB: d.db, Memo: &view.Memo{}}, Items: d.items, Approvals: d.approvals, Notifier: d.notifier,
		Claims: d.claims, Pauses: d.pauses, Scheduler: d.scheduler, Auditor: d.upkeepAPI.Auditor, FindRepo: d.findRepo,
	})
	d.mux.Handle("/", pages.Handler())
	d.consoleAPI = api.Console{SignInLink: pages.SignInLink}
	d.notifier.Direct = pages.Direct
	d.every(time.Hour, "forget old sessions", pages.Tend)

	// A log that is not a terminal is kept and shipped, so it gets no credential.
	if term.IsTerminal(int(os.Stderr.Fd())) {
		d.onReady = append(d.onReady, func(ctx context.Context) {
			if link, _, err := pages.SignInLink(ctx, "an operator"); err == nil {
				d.Log.Info("Sign in to the Console with this link; `factory open` makes another", "next", link)
			}
		})
	}
	return nil
}
