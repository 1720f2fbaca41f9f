// Package daemon builds factory's parts, starts them and stops them.
package daemon

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"os"
	"slices"
	"strings"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/atelier-works/factory/internal/agent"
	"github.com/atelier-works/factory/internal/approval"
	"github.com/atelier-works/factory/internal/claim"
	"github.com/atelier-works/factory/internal/config"
	"github.com/atelier-works/factory/internal/db"
	"github.com/atelier-works/factory/internal/discover"
	"github.com/atelier-works/factory/internal/disk"
	"github.com/atelier-works/factory/internal/fault"
	"github.com/atelier-works/factory/internal/flow"
	"github.com/atelier-works/factory/internal/github"
	"github.com/atelier-works/factory/internal/item"
	"github.com/atelier-works/factory/internal/notify"
	"github.com/atelier-works/factory/internal/pause"
	"github.com/atelier-works/factory/internal/pipeline"
	"github.com/atelier-works/factory/internal/sandbox"
	"github.com/atelier-works/factory/internal/schedule"
	"github.com/atelier-works/factory/internal/secret"
	"github.com/atelier-works/factory/internal/work"
)

// Options is all that a daemon takes from outside.
type Options struct {
	Config     *config.Config
	ConfigPath string // kept from the sandbox
	Secrets    *config.Secrets
	StateDir   StateDir
	Version    string
	Log        *slog.Logger
	Clock      work.Clock
	// Masker learns every secret. The caller passes the log through it.
	Masker *secret.Masker
}

// Daemon is one instance of factory.
type Daemon struct {
	Options
	id      string
	host    string
	live    atomic.Pointer[config.Config]
	closers []func() // run last first

	listener    net.Listener
	mux         *http.ServeMux
	apiToken    secret.Value
	databaseURL secret.Value
	models      models
	sandbox     *sandbox.Sandbox
	hub         *github.Hub
	db          *db.DB

	engine    *flow.Engine
	notifier  *notify.Notifier
	pauses    *pause.Pauses
	disk      *disk.Monitor
	faults    *fault.Classifier
	scheduler *schedule.Scheduler
	items     *item.Items
	agent     *agent.Agent
	stages    *pipeline.Stages
	approvals *approval.Approvals
	claims    *claim.Claims
	watchlist *discover.Watchlist
	poller    *discover.Poller

	databaseDown bool // as watchDatabase last announced it
	health       health

	chores  []chore
	onReady []func(context.Context) // each runs in a goroutine once the daemon serves, and returns when ctx ends
}

// Open builds a daemon and checks all that can be checked without spending
// anything. The caller must Close it.
func Open(ctx context.Context, opts Options) (*Daemon, error) {
	d := newDaemon(opts)

	// What fails quickest, and is most often wrong, comes first.
	err := inOrder(ctx, d.chooseModels, d.takeStateDir, d.listen, d.openOutside,
		d.buildCore, d.buildStages, d.buildDiscovery, d.buildApprovals, d.buildPulls, d.buildProgress, d.buildUpkeep,
		d.buildRoutes, d.buildHealth, d.buildSystemd, d.join)
	if err != nil {
		d.Close()
		return nil, err
	}
	return d, nil
}

func newDaemon(opts Options) *Daemon {
	d := &Daemon{Options: opts, id: strings.ToLower(rand.Text()[:12]), mux: http.NewServeMux()}
	d.live.Store(opts.Config)
	d.Masker.Add(opts.Secrets.All()...)
	d.Masker.Exempt(opts.Config.Identifiers()...)
	d.host, _ = os.Hostname() // it only labels the instance
	return d
}

func inOrder(ctx context.Context, steps ...func(context.Context) error) error {
	for _, step := range steps {
		if err := step(ctx); err != nil {
			return err
		}
	}
	return nil
}

func (d *Daemon) config() *config.Config { return d.live.Load() }

func (d *Daemon) onClose(fn func()) { d.closers = append(d.closers, fn) }

// Close releases what Open took.
func (d *Daemon) Close() {
	for _, fn := range slices.Backward(d.closers) {
		fn()
	}
}

// join makes this instance known, in place of the last one that held the state directory.
func (d *Daemon) join(ctx context.Context) error {
	predecessor, err := d.StateDir.read(instanceFile)
	if err != nil {
		return err
	}
	if err := d.engine.Join(ctx, predecessor); err != nil {
		return err
	}
	// A restart is how an operator replaces a credential or a webhook.
	return errors.Join(
		d.StateDir.write(instanceFile, d.id), d.StateDir.write(addressFile, d.URL()),
		d.scheduler.Apply(ctx, d.config()), d.agent.ConfigChanged(ctx), d.pauses.TryAgain(ctx), d.notifier.Restarted(ctx),
	)
}

// Serve works until ctx ends, and then stops its agents gracefully.
func (d *Daemon) Serve(ctx context.Context) error {
	d.announce()
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error { return d.serveHTTP(ctx) })
	group.Go(func() error { return d.engine.Serve(ctx) })
	group.Go(func() error { d.scheduler.Serve(ctx); return nil })
	group.Go(func() error { d.doChores(ctx); return nil })
	for _, fn := range d.onReady {
		group.Go(func() error { fn(ctx); return nil })
	}
	<-ctx.Done()
	d.Log.Info("Stopping; unfinished work goes on at the next start")
	return group.Wait()
}

func (d *Daemon) announce() {
	cfg := d.config()
	d.announceAgents()
	level := slog.LevelInfo
	if d.sandbox.Mode() != sandbox.Bubblewrap {
		level = slog.LevelWarn
	}
	d.Log.Log(context.Background(), level, "Sandbox: "+d.sandbox.Mode(),
		"detail", strings.Join(append([]string{d.sandbox.Describe()}, d.sandbox.Rejected()...), "\n"))

	served := slices.Clone(cfg.Repos)
	for _, owner := range cfg.Owners {
		served = append(served, owner.Name+"/*")
	}
	if len(served) > 5 {
		served = append(served[:4], fmt.Sprintf("%d more", len(served)-4))
	}
	next := fmt.Sprintf("Label an issue `%s` in %s.", cfg.TriggerLabel, strings.Join(served, ", "))
	if len(served) == 0 {
		next = "No repository is served. Start factory with `--repo owner/name`, or list `repos` in the config."
	}
	d.Log.Info("factory is ready at "+d.URL(), "version", d.Version, "next", next)
}
