package daemon

import (
	"cmp"
	"context"

	"github.com/atelier-works/factory/internal/flow"
	"github.com/atelier-works/factory/internal/watch"
	"github.com/atelier-works/factory/internal/work"
)

// buildPulls makes what carries a pull request until it is ready.
func (d *Daemon) buildPulls(context.Context) error {
	d.stages.RegisterFixing()
	watcher := &watch.Watcher{
		DB: d.db, Hub: d.hub, Engine: d.engine, Items: d.items, Notifier: d.notifier, Pauses: d.pauses,
		BranchHead: d.branchHead,
	}
	watcher.Register()
	d.claims.Observers = append(d.claims.Observers, watcher.Observe)
	d.scheduler.Register("poll_prs", func(r *flow.Run) error {
		// One repository that cannot be polled does not hold up the pull requests of the others.
		pollErr := d.poller.Poll(r, work.PRReview, work.PRFix)
		return cmp.Or(watcher.Follow(r), pollErr)
	})
	d.scheduler.Register("watch_ci", watcher.FollowCI)
	return nil
}

func (d *Daemon) branchHead(ctx context.Context, repo work.Repo, branch string) (string, error) {
	mirror, err := d.stages.Spaces.Fetch(ctx, repo)
	if err != nil {
		return "", err
	}
	return mirror.Head(ctx, branch)
}
