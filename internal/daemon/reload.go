package daemon

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/atelier-works/factory/internal/config"
	"github.com/atelier-works/factory/internal/notify"
	"github.com/atelier-works/factory/internal/work"
)

const configInvalid = "config_invalid"

// ReloadOn has the daemon, while it serves, take the config that load gives at each signal.
func (d *Daemon) ReloadOn(signals <-chan os.Signal, load func() (*config.Config, error)) {
	d.onReady = append(d.onReady, func(ctx context.Context) {
		// The config that the daemon started with is a good one.
		for err := d.configAccepted(ctx); ; err = d.reload(ctx, load) {
			if err != nil && ctx.Err() == nil {
				d.Log.Error("Could not store what follows from the config", "error", err, "next", "Send SIGHUP again.")
			}
			select {
			case <-ctx.Done():
				return
			case <-signals:
			}
		}
	})
}

func (d *Daemon) reload(ctx context.Context, load func() (*config.Config, error)) error {
	next, err := load()
	if err == nil {
		err = cmp.Or(checkNoNewSecrets(d.Config, next, d.Secrets), d.checkAgents(next))
	}
	if err != nil {
		// The notice is announced only once, and may stand already.
		d.Log.Error("The config was not reloaded", "error", err)
		return d.notifier.RaiseNow(ctx, notify.Notice{
			Code: configInvalid, Subject: d.host, Title: "The new config on " + d.host + " was refused",
			Message: work.Shorten(err.Error(), 1500), Next: "The last good config stays in use.",
		})
	}
	if keys := keepStartOnly(d.Config, next); len(keys) > 0 {
		d.Log.Warn("These keys keep their old values until a restart: " + strings.Join(keys, ", "))
	}
	d.Masker.Exempt(next.Identifiers()...)
	d.live.Store(next)
	if err := errors.Join(d.watchlist.Adopt(ctx, next), d.scheduler.Apply(ctx, next), d.agent.ConfigChanged(ctx), d.configAccepted(ctx)); err != nil {
		return err
	}
	d.Log.Info("The config is reloaded")
	return nil
}

func (d *Daemon) configAccepted(ctx context.Context) error {
	return errors.Join(
		d.notifier.ClearNow(ctx, configInvalid, d.host, "The config on "+d.host+" is good again"), d.notifier.ConfigChanged(ctx),
		d.items.ConfigChanged(ctx))
}

// keepStartOnly undoes in next the changes to keys that are read only at start, and names them.
func keepStartOnly(start, next *config.Config) (keys []string) {
	keep(&keys, "github.url", start.GitHub.URL, &next.GitHub.URL)
	keep(&keys, "github.app_id", start.GitHub.AppID, &next.GitHub.AppID)
	keep(&keys, "github.writes_per_minute", start.GitHub.WritesPerMinute, &next.GitHub.WritesPerMinute)
	keep(&keys, "claude.command", start.Claude.Command, &next.Claude.Command)
	keep(&keys, "claude.concurrency", start.Claude.Concurrency, &next.Claude.Concurrency)
	keep(&keys, "codex.command", start.Codex.Command, &next.Codex.Command)
	keep(&keys, "sandbox.mode", start.Sandbox.Mode, &next.Sandbox.Mode)
	keep(&keys, "sandbox.allow_hosts", start.Sandbox.AllowHosts, &next.Sandbox.AllowHosts)
	keep(&keys, "sandbox.mirrors", start.Sandbox.Mirrors, &next.Sandbox.Mirrors)
	keep(&keys, "sandbox.read_paths", start.Sandbox.ReadPaths, &next.Sandbox.ReadPaths)
	keep(&keys, "sandbox.concurrency", start.Sandbox.Concurrency, &next.Sandbox.Concurrency)
	keep(&keys, "console.listen", start.Console.Listen, &next.Console.Listen)
	keep(&keys, "console.oauth_client_id", start.Console.OAuthClientID, &next.Console.OAuthClientID)
	return keys
}

func keep[T string | int | int64 | []string | config.Mirrors](keys *[]string, key string, start T, next *T) {
	if fmt.Sprint(start) != fmt.Sprint(*next) {
		*keys, *next = append(*keys, key), start
	}
}

// checkNoNewSecrets refuses a config that needs a secret which the daemon did not
// start with. Only at start can a secret's file be hidden from the sandbox.
func checkNoNewSecrets(start, next *config.Config, loaded *config.Secrets) error {
	for _, owner := range next.Owners {
		var before config.Owner
		if i := slices.IndexFunc(start.Owners, func(o config.Owner) bool { return o.Name == owner.Name }); i >= 0 {
			before = start.Owners[i]
		}
		if owner.TokenEnv != before.TokenEnv || owner.ReadTokenEnv != before.ReadTokenEnv {
			return fmt.Errorf("owners: the tokens of %s have changed, and secrets are read only at start; restart factory", owner.Name)
		}
	}
	for name, server := range next.MCPServers {
		if server.TokenEnv != "" && loaded.Named[server.TokenEnv].IsZero() {
			return fmt.Errorf("token_env of the MCP server %s: %s is new, and secrets are read only at start; set it and restart factory", name, server.TokenEnv)
		}
	}
	for repo, overrides := range next.PerRepo {
		for _, name := range overrides.SetupSecrets {
			if loaded.Named[name].IsZero() {
				return fmt.Errorf("setup_secrets of %s: %s is new, and secrets are read only at start; set it and restart factory", repo, name)
			}
		}
	}
	return nil
}
