package discover

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/atelier-works/factory/internal/config"
	"github.com/atelier-works/factory/internal/db"
	"github.com/atelier-works/factory/internal/flow"
	"github.com/atelier-works/factory/internal/github"
	"github.com/atelier-works/factory/internal/pause"
	"github.com/atelier-works/factory/internal/work"
)

const (
	// batchEvery and itemsPerCollection keep a collection within what the polls leave of the allowance.
	batchEvery         = 500 * time.Millisecond
	itemsPerCollection = 25
	// maxUnanswered is how many batches in a row GitHub may fail before a collection gives up.
	maxUnanswered = 2
)

// collector is what one collection leaves for the next.
type collector struct {
	mu       sync.Mutex
	batches  batcher
	lastItem int64
}

// Collect is the safety net. It asks every repository for its labels, whatever
// the listings said, and finds the issues that have vanished from under an item.
func (p *Poller) Collect(r *flow.Run) error {
	ctx := r.Context()
	if err := p.Pauses.Check(ctx, 0, pause.GitHub); err != nil {
		return err
	}
	p.collector.mu.Lock()
	defer p.collector.mu.Unlock()
	repos, failure := p.Watchlist.Repositories(ctx, r.Config)
	failure = unlessOneCredential(failure)
	// Sorted by owner, most batches need only one credential. A quota that is low is left to the work.
	repos = slices.SortedStableFunc(slices.Values(repos), func(a, b db.Repository) int { return cmp.Compare(ownerOf(a.Name), ownerOf(b.Name)) })
	repos = slices.DeleteFunc(repos, func(repo db.Repository) bool { return p.Hub.Backoff(ownerOf(repo.Name), github.GraphQL) > 0 })

	unanswered, rest := 0, time.Duration(0)
	for len(repos) > 0 && unanswered < maxUnanswered {
		if err := p.takeTurn(ctx, rest); err != nil {
			return err
		}
		began := time.Now()
		swept, err := p.sweep(ctx, r.Config, &p.collector.batches, repos)
		repos, rest = repos[swept:], max(time.Since(began), batchEvery)
		if github.Unavailable(err) {
			unanswered++
		} else if swept > 0 {
			unanswered = 0
		}
		failure = cmp.Or(failure, unlessOneCredential(err), p.startUnfrozen(ctx, r.Config))
	}
	return cmp.Or(failure, p.checkItems(ctx, r.Config))
}

// takeTurn rests, waits until the allowance has more than the next poll needs, and spends one request.
// It waits only so long, or busy polls would keep a collection from ever ending.
func (p *Poller) takeTurn(ctx context.Context, rest time.Duration) error {
	const maxWaits = 10
	for waits := 0; ; waits++ {
		if err := work.Sleep(ctx, rest); err != nil {
			return err
		}
		if waits == maxWaits || p.allowance.Tokens() > readsPerPoll {
			p.spend(1)
			return nil
		}
		rest = batchEvery
	}
}

// checkItems reads the issues of the next few active items. No listing shows a deletion or a transfer.
func (p *Poller) checkItems(ctx context.Context, cfg *config.Config) (failure error) {
	rows, err := p.DB.ActiveItemsAfter(ctx, p.collector.lastItem, itemsPerCollection)
	if err != nil {
		return err
	}
	p.collector.lastItem = 0
	if len(rows) == itemsPerCollection {
		p.collector.lastItem = rows[len(rows)-1].ID
	}
	for _, row := range rows {
		if github.Unavailable(failure) || p.Hub.Backoff(ownerOf(row.RepoName), github.REST) > 0 {
			continue
		}
		if err := p.takeTurn(ctx, 0); err != nil {
			return err
		}
		if err := p.checkIssue(ctx, cfg, p.Hub.Repo(row.RepoID, row.RepoName), row.Number); !unreachable(err) {
			failure = cmp.Or(failure, unlessOneCredential(err))
		}
	}
	return failure
}

// checkIssue ends the work on an issue that is closed or gone. A 404 ends nothing, since
// it may only mean that the token has lost sight of the repository.
func (p *Poller) checkIssue(ctx context.Context, cfg *config.Config, client *github.Client, number int) error {
	issue, err := client.Issue(ctx, number)
	news := github.Delivery{Gone: errors.Is(err, github.ErrGone), Entry: github.Entry{
		RepoID: client.ID(), Number: number, Pull: issue.Pull, Labels: issue.Labels, UpdatedAt: issue.UpdatedAt,
	}}
	if news.Gone || err == nil && !issue.Open {
		return p.applyDelivery(ctx, cfg, news)
	}
	return err
}

// startUnfrozen starts the claims of the kinds whose poll a person has not frozen.
func (p *Poller) startUnfrozen(ctx context.Context, cfg *config.Config) error {
	var kinds []work.Kind
	for schedule, polled := range map[pause.Scope][]work.Kind{"poll_issues": {work.Issue}, "poll_prs": {work.PRReview, work.PRFix}} {
		if err := p.Pauses.Check(ctx, 0, schedule); err == nil {
			kinds = append(kinds, polled...)
		} else if !flow.IsWait(err) {
			return err
		}
	}
	return p.Claims.Start(ctx, cfg, kinds...)
}
