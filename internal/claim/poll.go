package claim

import (
	"context"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/atelier-works/factory/internal/config"
	"github.com/atelier-works/factory/internal/db"
	"github.com/atelier-works/factory/internal/flow"
	"github.com/atelier-works/factory/internal/github"
	"github.com/atelier-works/factory/internal/pause"
	"github.com/atelier-works/factory/internal/work"
)

// Poller finds labels and closures, with one conditional listing for each repository.
type Poller struct {
	claims *Claims
	watch  *Watchlist

	mu      sync.Mutex
	cursors map[int64]github.Cursor // of this instance: an ETag belongs to a token
}

// NewPoller returns a Poller of the repositories on a watchlist.
func NewPoller(claims *Claims, watch *Watchlist) *Poller {
	return &Poller{claims: claims, watch: watch, cursors: map[int64]github.Cursor{}}
}

// Poll nominates what is new and starts the claims of the given kinds. One repository
// that cannot be read does not hold up the others.
func (p *Poller) Poll(r *flow.Run, kinds ...work.Kind) error {
	ctx, c := r.Context(), p.claims
	if err := c.Pauses.Check(ctx, 0, pause.GitHub); err != nil {
		return err
	}
	repos, listErr := p.watch.Repositories(ctx, r.Config)
	var group errgroup.Group
	group.SetLimit(8)
	group.Go(func() error { return listErr })
	for _, repo := range repos {
		group.Go(func() error { return p.watch.Report(ctx, repo, p.pollOne(ctx, r, repo)) })
	}
	pollErr := group.Wait()
	if err := c.StartClaims(ctx, kinds...); err != nil {
		return err
	}
	if pollErr != nil {
		return pollErr
	}
	return c.Pauses.GitHubAnswers(ctx)
}

func (p *Poller) pollOne(ctx context.Context, r *flow.Run, repo db.Repository) error {
	p.mu.Lock()
	cursor, following := p.cursors[repo.ID]
	p.mu.Unlock()
	if !following && repo.PolledTo != nil {
		cursor.Since = *repo.PolledTo
	}
	client := p.claims.Hub.Repo(repo.ID, repo.Name)
	listing, err := client.Recent(ctx, cursor)
	if err != nil || listing.Unchanged {
		return err
	}
	entries := listing.Entries
	if !following { // a label may be older than anything that the listing reaches
		older, err := labelled(ctx, client, r.Config)
		if err != nil {
			return err
		}
		entries = append(entries, older...)
	}
	next := listing.Next
	if next.Since.IsZero() {
		next.Since = time.Unix(0, 0) // nothing is there yet, so all that comes is new
	}
	err = r.Tx(ctx, func(tx *db.Tx) error {
		if err := p.claims.Observe(ctx, tx, r.Config, repo.ID, entries); err != nil {
			return err
		}
		return tx.SetPolledTo(ctx, next.Since, repo.ID)
	})
	if err == nil {
		p.mu.Lock()
		p.cursors[repo.ID] = next
		p.mu.Unlock()
	}
	return err
}

func labelled(ctx context.Context, client *github.Client, cfg *config.Config) (all []github.Entry, err error) {
	for _, kind := range triggered {
		entries, err := client.Labelled(ctx, Label(cfg, kind))
		if err != nil {
			return nil, err
		}
		all = append(all, entries...)
	}
	return all, nil
}
