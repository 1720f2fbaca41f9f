package discover

import (
	"cmp"
	"context"

	"github.com/atelier-works/factory/internal/config"
	"github.com/atelier-works/factory/internal/db"
	"github.com/atelier-works/factory/internal/github"
	"github.com/atelier-works/factory/internal/work"
)

// Deliver takes in a webhook as if a poll had just shown it, so a repeated or
// late one is harmless. It returns ErrNotServed for any other repository's.
func (p *Poller) Deliver(ctx context.Context, cfg *config.Config, delivery github.Delivery) error {
	_, err := p.Watchlist.find(ctx, cfg, func() (db.Repository, error) { return p.DB.GetRepository(ctx, delivery.RepoID) })
	if err != nil {
		return err
	}
	if err := p.applyDelivery(ctx, cfg, delivery); err != nil {
		return err
	}
	return cmp.Or(p.startUnfrozen(ctx, cfg), p.AfterNews(ctx))
}

func (p *Poller) applyDelivery(ctx context.Context, cfg *config.Config, news github.Delivery) error {
	return p.DB.Tx(ctx, func(tx *db.Tx) error {
		if news.Gone {
			news.Open = false
			if err := p.cancelWork(ctx, tx, news.RepoID, []int{news.Number}, work.Gone, nil); err != nil {
				return err
			}
		}
		return p.observe(ctx, tx, cfg, news.RepoID, []github.Entry{news.Entry})
	})
}
