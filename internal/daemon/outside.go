package daemon

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/atelier-works/factory/internal/config"
	"github.com/atelier-works/factory/internal/db"
	"github.com/atelier-works/factory/internal/db/embedded"
	"github.com/atelier-works/factory/internal/github"
	"github.com/atelier-works/factory/internal/mirrors/survey"
	"github.com/atelier-works/factory/internal/provider"
	"github.com/atelier-works/factory/internal/sandbox"
	"github.com/atelier-works/factory/internal/secret"
	"github.com/atelier-works/factory/internal/work"
)

// SetupError is something missing from the operator's config or environment.
type SetupError struct{ Message string }

func (e *SetupError) Error() string { return e.Message }

func asSetupError(err error) error {
	cause, remedy := work.CauseAndRemedy(err)
	return work.WithRemedy(&SetupError{cause}, remedy)
}

// openOutside reaches GitHub, the sandbox and the database side by side, since each takes a moment.
func (d *Daemon) openOutside(ctx context.Context) error {
	group, ctx := errgroup.WithContext(ctx)
	var githubErr, agentsErr error
	group.Go(func() error { githubErr = d.openGitHub(ctx); return githubErr })
	group.Go(func() error { agentsErr = d.openAgents(context.WithoutCancel(ctx)); return nil })
	group.Go(func() error { return d.openDatabase(ctx) })
	databaseErr := group.Wait()
	return cmp.Or(githubErr, agentsErr, databaseErr)
}

// startPatience is how long the start waits for GitHub, which may be down.
const startPatience = 3 * time.Second

func (d *Daemon) openGitHub(ctx context.Context) (err error) {
	if d.hub, err = NewHub(ctx, d.config(), d.Secrets, d.Masker, d.Clock); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, startPatience)
	defer cancel()
	if _, err := d.hub.Self(ctx); errors.Is(err, github.ErrTokenRefused) {
		return fmt.Errorf("%s refused the GitHub token; it is mistyped, expired or revoked, so replace it", d.config().GitHub.URL)
	}
	return nil
}

// NewHub returns the way to GitHub that a config and its secrets describe.
func NewHub(ctx context.Context, cfg *config.Config, secrets *config.Secrets, masker *secret.Masker, clock work.Clock) (*github.Hub, error) {
	opts := github.Options{
		URL: cfg.GitHub.URL, Token: secrets.GitHubToken, Owners: map[string]github.OwnerTokens{},
		AppID: cfg.GitHub.AppID, AppKey: secrets.GitHubAppKey, WritesPerMinute: cfg.GitHub.WritesPerMinute, Masker: masker, Clock: clock,
	}
	covered := len(cfg.Owners) > 0 && len(cfg.Repos) == 0 // by the owners' own tokens
	for _, owner := range cfg.Owners {
		opts.Owners[owner.Name] = github.OwnerTokens{Token: secrets.Named[owner.TokenEnv], ReadToken: secrets.Named[owner.ReadTokenEnv]}
		covered = covered && owner.TokenEnv != ""
	}
	if opts.Token.IsZero() {
		opts.Token = config.GHToken(ctx, cfg.GitHub.URL)
	}
	if opts.Token.IsZero() && opts.AppKey.IsZero() && !covered {
		return nil, work.WithRemedy(&SetupError{"no GitHub credential"}, "set GITHUB_TOKEN, or sign in with `gh auth login`")
	}
	hub, err := github.New(opts)
	if err != nil {
		return nil, asSetupError(err)
	}
	return hub, nil
}

func (o Options) openSandbox(ctx context.Context, temp string, current func() *config.Config) (*sandbox.Sandbox, error) {
	settings := o.Config.Sandbox
	hidden := append([]string{string(o.StateDir), o.ConfigPath, os.Getenv("CREDENTIALS_DIRECTORY")}, o.Secrets.Files...)
	hidden = append(hidden, provider.Environment{Variables: os.Environ()}.CredentialFiles()...)
	hidden = append(hidden, os.Getenv("DOCKER_CONFIG"), os.Getenv("REGISTRY_AUTH_FILE"))
	registries, err := o.mirrors()
	if err != nil {
		return nil, err
	}
	return sandbox.Open(ctx, sandbox.Options{
		Mirrors: registries, Env: survey.GoSettings(os.Getenv),
		Mode: settings.Mode, ReadPaths: settings.ReadPaths, AllowHosts: settings.AllowHosts,
		Hidden: slices.DeleteFunc(hidden, func(path string) bool { return path == "" }), TempDir: temp,
		Limits: func() sandbox.Limits {
			limits := current().Sandbox.Limits
			return sandbox.Limits{Memory: int64(limits.Memory), Processes: int64(limits.Processes), Disk: int64(limits.Disk)}
		},
	})
}

func (d *Daemon) openDatabase(ctx context.Context) (err error) {
	if d.databaseURL = d.Secrets.DatabaseURL; d.databaseURL.IsZero() {
		server, err := embedded.Start(ctx, d.StateDir.path(postgresDir), d.Log)
		if err != nil {
			return err
		}
		d.onClose(func() {
			if err := server.Stop(); err != nil {
				d.Log.Warn("The private database did not stop cleanly", "error", err)
			}
		})
		d.databaseURL = server.URL()
		d.Masker.Add(server.Password())
	}
	if d.db, err = db.Open(ctx, d.databaseURL, d.id, d.Masker); err != nil {
		return err
	}
	d.onClose(d.db.Close)
	return d.db.Migrate(ctx)
}
