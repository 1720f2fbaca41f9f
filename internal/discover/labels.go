package discover

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/atelier-works/factory/internal/claim"
	"github.com/atelier-works/factory/internal/config"
	"github.com/atelier-works/factory/internal/db"
	"github.com/atelier-works/factory/internal/github"
)

// labelsMaxAge is how long a sweep goes by what it knows of a repository's labels.
const labelsMaxAge = 15 * time.Minute

// workflowLabels remembers the labels that may be those of workflows in a repository's own file.
// GitHub finds issues only by a label's whole name, which the config does not have for these.
type workflowLabels struct {
	mu     sync.Mutex
	byRepo map[int64]labelsRead
}

type labelsRead struct {
	own    []string
	at     time.Time
	prefix string // the trigger_label that they were picked by
}

func (o *workflowLabels) remember(cfg *config.Config, repoID int64, names []string, now time.Time) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.byRepo == nil {
		o.byRepo = map[int64]labelsRead{}
	}
	o.byRepo[repoID] = labelsRead{own: claim.OwnLabels(cfg, names), at: now, prefix: cfg.TriggerLabel}
}

func (o *workflowLabels) fresh(cfg *config.Config, repoID int64, now time.Time) bool {
	o.mu.Lock()
	defer o.mu.Unlock()
	read := o.byRepo[repoID]
	return read.prefix == cfg.TriggerLabel && now.Sub(read.at) < labelsMaxAge
}

// with returns the config's labels and those that are remembered of the repositories.
func (o *workflowLabels) with(cfg *config.Config, repos []db.Repository) []string {
	o.mu.Lock()
	defer o.mu.Unlock()
	labels := claim.Labels(cfg)
	for _, repo := range repos {
		labels = append(labels, o.byRepo[repo.ID].own...)
	}
	slices.Sort(labels)
	return slices.Compact(labels)
}

// learnLabels reads the labels of a batch of repositories, and returns them by id.
func (p *Poller) learnLabels(ctx context.Context, cfg *config.Config, clients []*github.Client) (map[int64][]string, error) {
	p.spend(min(len(clients), 1))
	found, err := p.Hub.LabelNames(ctx, clients)
	for id, names := range found {
		p.workflowLabels.remember(cfg, id, names, time.Now())
	}
	return found, err
}

// labelsOfRepository returns those of its labels that may start an item.
func (p *Poller) labelsOfRepository(ctx context.Context, cfg *config.Config, client *github.Client) ([]string, error) {
	p.spend(1)
	names, err := client.LabelNames(ctx)
	if err != nil {
		return nil, err
	}
	p.workflowLabels.remember(cfg, client.ID(), names, time.Now())
	return claim.LabelsAmong(cfg, names), nil
}

// labelsOfOwner is labelsOfRepository for several repositories. If one query cannot read them
// all, it uses the labels that are remembered, and Collect finds what that misses.
func (p *Poller) labelsOfOwner(ctx context.Context, cfg *config.Config, repos []db.Repository) []string {
	if len(repos) > largestBatch {
		return p.workflowLabels.with(cfg, repos)
	}
	var clients []*github.Client
	for _, repo := range repos {
		clients = append(clients, p.Hub.Repo(repo.ID, repo.Name))
	}
	found, err := p.learnLabels(ctx, cfg, clients)
	if err != nil || len(found) < len(repos) {
		return p.workflowLabels.with(cfg, repos)
	}
	var names []string
	for _, some := range found {
		names = append(names, some...)
	}
	slices.Sort(names)
	return claim.LabelsAmong(cfg, slices.Compact(names))
}
