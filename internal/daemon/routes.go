package daemon

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"time"

	"golang.org/x/term"

	"github.com/atelier-works/factory/internal/api"
	"github.com/atelier-works/factory/internal/config"
	"github.com/atelier-works/factory/internal/console"
	"github.com/atelier-works/factory/internal/discover"
	"github.com/atelier-works/factory/internal/metrics"
	"github.com/atelier-works/factory/internal/view"
	"github.com/atelier-works/factory/internal/work"
)

// buildRoutes makes all that answers HTTP.
func (d *Daemon) buildRoutes(context.Context) error {
	reader := view.Reader{DB: d.db, Memo: &view.Memo{}, Spaces: d.stages.Spaces}
	pages, err := d.buildConsole(reader)
	if err != nil {
		return err
	}
	routes := &api.API{
		Token: d.apiToken, Masker: d.Masker, Log: d.Log, View: reader, Config: d.config, FindRepo: d.findRepo,
		Items: d.items, Approvals: d.approvals, Claims: d.claims, Notifier: d.notifier, Pauses: d.pauses, Scheduler: d.scheduler,
		Stages: d.stages, Backup: d.writeBackup, SignInLink: pages.SignInLink,
	}
	d.mux.Handle("/", pages.Handler())
	d.mux.Handle(api.Prefix+"/", routes.Handler())
	d.mux.Handle("POST /webhooks/github", &api.Webhook{Secret: d.Secrets.WebhookSecret, Config: d.config, Poller: d.poller, Log: d.Log})
	d.mux.Handle("GET /metrics", &metrics.Handler{
		DB: d.db, Hub: d.hub, Sandbox: d.sandbox, Config: d.config, Token: d.apiToken, Version: d.Version, Log: d.Log, Stalled: d.health.parts,
	})
	d.mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintln(w, "ok") })
	d.mux.HandleFunc("GET /readyz", d.ready)
	return nil
}

func (d *Daemon) buildConsole(reader view.Reader) (*console.Console, error) {
	if d.config().Console.OAuthClientID != "" && d.Secrets.OAuthClientSecret.IsZero() {
		return nil, &SetupError{"console.oauth_client_id is set, but FACTORY_OAUTH_CLIENT_SECRET is not; set it to the OAuth app's client secret"}
	}
	pages := console.New(console.Options{
		Config: d.config, LocalURL: d.URL(), APIToken: d.apiToken, OAuthSecret: d.Secrets.OAuthClientSecret, Masker: d.Masker, Log: d.Log,
		DB: d.db, Hub: d.hub, View: reader, Items: d.items, Approvals: d.approvals, Notifier: d.notifier,
		Claims: d.claims, Pauses: d.pauses, Scheduler: d.scheduler, Stages: d.stages, FindRepo: d.findRepo,
	})
	d.notifier.AddActions = pages.AddActions
	d.every(time.Hour, "forget old sessions", pages.ForgetExpired)

	// A log that is not a terminal is kept and shipped, so it gets no credential.
	if term.IsTerminal(int(os.Stderr.Fd())) {
		d.onReady = append(d.onReady, func(ctx context.Context) {
			if link, _, err := pages.SignInLink(ctx, "an operator"); err == nil {
				d.Log.Info("Sign in to the Console with this link; `factory open` makes another", "next", link)
			}
		})
	}
	return pages, nil
}

// findRepo returns the served repository that a person means by a name or a URL.
func (d *Daemon) findRepo(ctx context.Context, text string) (work.Repo, error) {
	name, err := config.ParseRepo(text)
	if err != nil {
		return work.Repo{}, work.Refuse("invalid", "repo: "+err.Error())
	}
	repo, err := d.watchlist.Find(ctx, d.config(), name)
	if errors.Is(err, discover.ErrNotServed) {
		err = work.Refuse("invalid", fmt.Sprintf("repo: %s is not served; add it to `repos`, or see `factory notices` if it is there", name))
	}
	return repo.Work(), err
}
