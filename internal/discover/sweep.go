package discover

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/atelier-works/factory/internal/config"
	"github.com/atelier-works/factory/internal/db"
	"github.com/atelier-works/factory/internal/github"
)

const (
	largestBatch = 50
	// answersBeforeGrowing is high, since GitHub charges extra for a timeout.
	answersBeforeGrowing = 50
)

// batcher finds the size of batch that GitHub answers in time.
type batcher struct {
	halvings int
	answered int  // batches in a row
	outage   bool // even one repository was too many, so size was not the trouble
}

func (b *batcher) size() int { return max(largestBatch>>b.halvings, 1) }

func (b *batcher) timedOut(size int) {
	b.outage, b.answered = size == 1, 0
	for b.size() > max(size/2, 1) {
		b.halvings++
	}
}

// succeeded doubles the size after many batches in a row were answered, and restores it after an outage.
func (b *batcher) succeeded() {
	if b.outage {
		*b = batcher{}
	}
	b.answered++
	if b.answered == answersBeforeGrowing {
		b.halvings, b.answered = max(b.halvings-1, 0), 0
	}
}

// sweep looks for labels in the first batch of repos, and returns how many it is done with.
// After a timeout that is none, and the next batch is smaller.
func (p *Poller) sweep(ctx context.Context, cfg *config.Config, batches *batcher, repos []db.Repository) (int, error) {
	repos = repos[:min(len(repos), batches.size())]
	var clients []*github.Client
	for _, repo := range repos {
		if !p.Watchlist.lostRepos.resting(repo) {
			clients = append(clients, p.Hub.Repo(repo.ID, repo.Name))
		}
	}
	var found github.Sweep
	unread := slices.DeleteFunc(slices.Clone(clients), func(c *github.Client) bool { return p.workflowLabels.fresh(cfg, c.ID(), time.Now()) })
	_, err := p.learnLabels(ctx, cfg, unread)
	if !github.Unavailable(err) { // the sweep meets any other fault itself, and knows whose it is
		found, err = p.Hub.Sweep(ctx, clients, p.workflowLabels.with(cfg, repos))
	}
	if github.TimedOut(err) {
		batches.timedOut(len(repos))
		if len(repos) > 1 {
			return 0, nil
		}
	}
	if err != nil {
		return len(repos), err
	}
	batches.succeeded()
	p.spend(min(len(found.Entries), 1)) // Sweep asks a second time where it has found a label
	err = p.observeAll(ctx, cfg, repos, found.Entries)
	for _, repo := range repos {
		if !p.Watchlist.lostRepos.resting(repo) {
			err = cmp.Or(err, p.Watchlist.lostRepos.report(ctx, repo, found.Failed[repo.ID]))
		}
	}
	return len(repos), err
}
