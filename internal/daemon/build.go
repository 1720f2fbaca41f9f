package daemon

import (
	"cmp"
	"context"
	"time"

	"github.com/atelier-works/factory/internal/agent"
	"github.com/atelier-works/factory/internal/approval"
	"github.com/atelier-works/factory/internal/claim"
	"github.com/atelier-works/factory/internal/command"
	"github.com/atelier-works/factory/internal/config"
	"github.com/atelier-works/factory/internal/db"
	"github.com/atelier-works/factory/internal/discover"
	"github.com/atelier-works/factory/internal/disk"
	"github.com/atelier-works/factory/internal/fault"
	"github.com/atelier-works/factory/internal/flow"
	"github.com/atelier-works/factory/internal/gitwt"
	"github.com/atelier-works/factory/internal/image"
	"github.com/atelier-works/factory/internal/item"
	"github.com/atelier-works/factory/internal/notify"
	"github.com/atelier-works/factory/internal/pause"
	"github.com/atelier-works/factory/internal/pipeline"
	"github.com/atelier-works/factory/internal/pipeline/change"
	"github.com/atelier-works/factory/internal/post"
	"github.com/atelier-works/factory/internal/schedule"
	"github.com/atelier-works/factory/internal/secret"
	"github.com/atelier-works/factory/internal/verify"
	"github.com/atelier-works/factory/internal/watch"
	"github.com/atelier-works/factory/internal/work"
	"github.com/atelier-works/factory/internal/workspace"
)

// buildCore makes what every stage stands on.
func (d *Daemon) buildCore(ctx context.Context) (err error) {
	instance := flow.Instance{
		ID: d.id, Host: d.host, Version: d.Version, Sandbox: d.sandbox.Mode(), Slots: d.config().Claude.Concurrency, Clock: d.Clock,
	}
	if d.engine, err = flow.New(d.db, instance, d.config, d.Log); err != nil {
		return err
	}
	d.engine.CountInstances(d.hub.SharePace)
	d.hub.RecordAccountsWith(d.registerAccount)
	destinations, err := d.destinations()
	if err != nil {
		return &SetupError{err.Error()}
	}
	d.notifier = notify.New(d.db, d.engine, d.config, d.Log, destinations...)
	d.pauses = pause.New(d.db, d.engine, d.notifier)
	d.disk = &disk.Monitor{DB: d.db, Engine: d.engine, Notifier: d.notifier, Host: d.host, Dir: string(d.StateDir), Reserve: d.reserve()}
	d.faults = &fault.Classifier{DB: d.db, Engine: d.engine, Notifier: d.notifier, Pauses: d.pauses, Disk: d.disk}
	d.engine.Classify(d.faults.Classify)
	d.scheduler = schedule.New(d.db, d.engine, d.notifier, d.faults, d.Log)
	d.items = item.New(d.db, d.engine, d.notifier, d.pauses, d.config)
	d.agent = agent.New(d.db, d.engine, d.pauses, d.notifier, d.disk, d.config, d.driverOf, d.Secrets.Named, d.models.onSubscription())

	d.every(2*time.Second, "end pauses", d.pauses.EndExpired)
	d.every(time.Second, "watch the database", d.watchDatabase)
	d.every(5*time.Second, "follow the database's clock", d.engine.FollowClock)
	d.every(4*time.Second, "deliver messages", d.notifier.ResumeDelivery)
	d.every(4*time.Second, "settle lost agent runs", d.agent.Tend)
	d.every(5*time.Second, "watch the disk", d.disk.Watch)
	d.every(30*time.Second, "watch the host's shortages", d.faults.ClearShortage)
	return item.FillStandings(db.Unhurried(ctx), d.db.Queries)
}

// buildStages makes the flows that work on items.
func (d *Daemon) buildStages(context.Context) error {
	store, err := gitwt.NewStore(d.StateDir.path(gitDir))
	if err != nil {
		return err
	}
	spaces := &workspace.Spaces{
		DB: d.db, Hub: d.hub, Git: store, Sandbox: d.sandbox, CheckDisk: d.disk.Check,
		Masker: d.Masker, Config: d.config, Background: workspace.NewBackground(d.Log),
		Dir: d.StateDir.path(spacesDir), CacheDir: d.StateDir.path(cacheDir),
		Secret: func(name string) secret.Value { return d.Secrets.Named[name] },
		Images: &image.Store{
			Dir: d.StateDir.path(imagesDir), Sandbox: d.sandbox, CheckDisk: d.disk.Check,
			MaxBytes: func() int64 { return int64(d.config().Sandbox.CacheSize) },
		},
		AgentPrograms: agentPrograms,
	}
	d.every(5*time.Second, "remove finished workspaces", spaces.RemoveFinished)
	d.every(5*time.Second, "keep the caches within sandbox.cache_size", spaces.Trim)
	d.every(10*time.Second, "delete refused files", spaces.FreeRefused)
	d.disk.Free = spaces.Free
	d.onClose(spaces.Background.Close)

	d.stages = &pipeline.Stages{
		DB: d.db, Hub: d.hub, Items: d.items, Agent: d.agent, Spaces: spaces, Poster: post.New(d.hub, d.Masker),
		Engine: d.engine, Notifier: d.notifier, Config: d.config,
		Editor: &change.Editor{
			DB: d.db, Agent: d.agent, Spaces: spaces, Verifier: verify.New(spaces), Masker: d.Masker, SigningKey: d.Secrets.SigningKey,
		},
	}
	d.stages.Register()
	d.every(30*time.Second, "go on checking base commits", d.stages.AdoptBaselines)
	return nil
}

// buildDiscovery makes what finds labels and claims them.
func (d *Daemon) buildDiscovery(ctx context.Context) error {
	d.claims = &claim.Claims{
		DB: d.db, Hub: d.hub, Engine: d.engine, Items: d.items, Notifier: d.notifier, Pauses: d.pauses, Settings: d.stages.Spaces.Settings,
		Poster: d.stages.Poster,
	}
	d.claims.Register()
	d.watchlist = discover.NewWatchlist(d.db, d.hub, d.notifier)
	d.poller = discover.NewPoller(discover.Options{
		DB: d.db, Hub: d.hub, Items: d.items, Claims: d.claims, Notifier: d.notifier, Pauses: d.pauses,
		Faults: d.faults, Watchlist: d.watchlist,
	})
	d.poller.Observers = append(d.poller.Observers, d.items.ObservePriorities, d.items.ObserveBlockers)
	d.scheduler.Register("poll_issues", func(r *flow.Run) error {
		// The others run even when GitHub is down.
		pollErr := d.poller.Poll(r, work.Issue)
		return cmp.Or(d.items.Reconcile(r.Context()), d.approvals.Sweep(r.Context()), d.claims.CloseChores(r.Context()), pollErr)
	})
	d.scheduler.RegisterChores(func(r *flow.Run, chore config.Chore) error {
		repo, err := d.watchlist.OfPerRepoKey(r.Context(), r.Config, chore.Repo)
		if err != nil {
			return err
		}
		return d.claims.FileChore(r, repo.Work(), chore)
	})
	d.scheduler.Register("collect_github", d.poller.Collect)
	d.every(time.Minute, "watch the token's expiry", d.watchToken)

	ctx, cancel := context.WithTimeout(ctx, startPatience)
	defer cancel()
	return d.watchlist.Verify(ctx, d.config())
}

// buildApprovals makes what takes decisions and acts on them.
func (d *Daemon) buildApprovals(context.Context) error {
	d.approvals = &approval.Approvals{
		DB: d.db, Hub: d.hub, Items: d.items, Poster: d.stages.Poster, Engine: d.engine, Notifier: d.notifier, Config: d.config,
	}
	d.approvals.Register()
	commands := &command.Commands{
		DB: d.db, Hub: d.hub, Engine: d.engine, Items: d.items, Approvals: d.approvals, Poster: d.stages.Poster,
		Notifier: d.notifier, Pauses: d.pauses,
	}
	commands.Register()
	d.poller.Observers = append(d.poller.Observers, commands.Observe)
	d.poller.AfterNews = commands.Start
	d.every(time.Second, "read comments for commands", commands.Start)

	if cfg := d.config(); !cfg.Approval.SelfApproval && cfg.Console.OAuthClientID == "" {
		d.Log.Warn("With approval.self_approval off, some requests cannot be decided",
			"next", "Set console.oauth_client_id. approval.on_github covers drafts, but not changes or proposals.")
	}
	return nil
}

// buildPulls makes what carries a pull request until it is ready.
func (d *Daemon) buildPulls(context.Context) error {
	watcher := &watch.Watcher{
		DB: d.db, Hub: d.hub, Engine: d.engine, Items: d.items, Notifier: d.notifier, Pauses: d.pauses,
		BranchPoint: d.stages.Spaces.BranchPoint,
		ChangeID:    d.stages.Spaces.ChangeID,
		Config:      d.config,
		Poster:      d.stages.Poster,
	}
	watcher.Register()
	d.poller.Observers = append(d.poller.Observers, watcher.Observe, watcher.ObserveDependencies)
	d.scheduler.Register("poll_prs", func(r *flow.Run) error {
		// One repository that cannot be polled does not hold up the pull requests of the others.
		pollErr := d.poller.Poll(r, work.PRReview, work.PRFix)
		return cmp.Or(watcher.Follow(r), pollErr)
	})
	d.scheduler.Register("watch_ci", watcher.FollowCI)
	return nil
}
