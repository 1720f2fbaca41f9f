package daemon

import (
	"context"
	"time"

	"github.com/atelier-works/factory/internal/agent"
	"github.com/atelier-works/factory/internal/flow"
	"github.com/atelier-works/factory/internal/gitwt"
	"github.com/atelier-works/factory/internal/item"
	"github.com/atelier-works/factory/internal/notify"
	"github.com/atelier-works/factory/internal/pause"
	"github.com/atelier-works/factory/internal/pipeline"
	"github.com/atelier-works/factory/internal/pipeline/change"
	"github.com/atelier-works/factory/internal/pipeline/workspace"
	"github.com/atelier-works/factory/internal/post"
	"github.com/atelier-works/factory/internal/schedule"
	"github.com/atelier-works/factory/internal/secret"
)

// buildCore makes what every stage stands on.
func (d *Daemon) buildCore(context.Context) (err error) {
	instance := flow.Instance{ID: d.id, Host: d.host, Version: d.Version, Sandbox: d.sandbox.Mode(), Slots: d.config().Claude.Concurrency}
	if d.engine, err = flow.New(d.db, instance, d.config, d.Log); err != nil {
		return err
	}
	if d.notifier, err = notify.New(d.db, d.engine, d.config, d.Secrets.DiscordWebhookURL, d.Log); err != nil {
		return &SetupError{err.Error()}
	}
	d.pauses = pause.New(d.db, d.engine, d.notifier, pause.Disk{Host: d.host, Dir: string(d.StateDir)})
	d.scheduler = schedule.New(d.db, d.engine, d.notifier, d.pauses, d.Log)
	d.items = item.New(d.db, d.engine, d.notifier, d.pauses, d.config)
	d.agent = agent.New(d.db, d.engine, d.pauses, d.config, d.runner, d.credential.Kind)

	d.every(2*time.Second, "end pauses", d.pauses.Tend)
	d.every(time.Second, "watch the database", d.pauses.TendDatabase)
	d.every(4*time.Second, "deliver messages", d.notifier.Tend)
	d.every(4*time.Second, "settle lost agent runs", d.agent.Tend)
	d.every(5*time.Second, "watch the disk", d.pauses.TendDisk)
	return nil
}

// buildStages makes the flows that work on items.
func (d *Daemon) buildStages(context.Context) error {
	store, err := gitwt.NewStore(d.StateDir.path(gitDir))
	if err != nil {
		return err
	}
	spaces := &workspace.Spaces{
		DB: d.db, Hub: d.hub, Git: store, Sandbox: d.sandbox, CheckDisk: d.pauses.CheckDisk,
		Dir: d.StateDir.path(spacesDir), CacheDir: d.StateDir.path(cacheDir),
		Secret: func(name string) secret.Value { return d.Secrets.Named[name] },
	}
	d.every(5*time.Second, "remove finished workspaces", spaces.Tend)

	poster := post.New(d.hub, d.Masker)
	d.stages = &pipeline.Stages{
		DB: d.db, Hub: d.hub, Items: d.items, Agent: d.agent, Spaces: spaces, Poster: poster,
		Editor: &change.Editor{DB: d.db, Agent: d.agent, Spaces: spaces, Masker: d.Masker, SigningKey: d.Secrets.SigningKey},
	}
	d.stages.Register()
	return nil
}
