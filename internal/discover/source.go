package discover

import (
	"context"
	"slices"
	"time"

	"github.com/atelier-works/factory/internal/config"
	"github.com/atelier-works/factory/internal/db"
	"github.com/atelier-works/factory/internal/github"
)

// progress is how far one source has been followed.
type progress struct {
	readAt  time.Time
	reading *reading // the read under way, until a round has collected its result
	answers bool     // the last read succeeded

	restUntil time.Time

	cursor   github.Cursor
	searched []int64 // the repositories, in order, whose older labels have been looked for

	owner       github.Owner // this and the next are for the method byOwner
	deniedUntil time.Time

	batches batcher // this and the next are for the method byBatch
	next    int
}

// listing is the issues of a repository or of an owner, and the record of how far they were read.
type listing struct {
	recent   func(context.Context, github.Cursor) (github.Listing, error)
	labels   func() ([]string, error) // those that are worth a search
	labelled func(ctx context.Context, label string) ([]github.Entry, error)
	polledTo func() (time.Time, error)
	advance  func(time.Time) error
}

// read reads one source. sharing is how many sources are read in this round, and so share the quota.
func (p *Poller) read(ctx context.Context, cfg *config.Config, s source, state *progress, sharing int) (err error) {
	paid, resource := true, github.REST
	switch s.method {
	case byRepository:
		paid, err = p.follow(ctx, cfg, s, state, p.ofRepository(ctx, cfg, s.repos[0]))
		err = p.Watchlist.lostRepos.report(ctx, s.repos[0], err)
	case byOwner:
		if paid, err = p.readOwner(ctx, cfg, s, state); unreachable(err) { // GitHub denies an owner's listing to an outside collaborator
			state.deniedUntil, err = time.Now().Add(time.Hour), nil
		}
	case byBatch:
		resource, err = github.GraphQL, p.readBatch(ctx, cfg, s, state)
	}
	if rest := p.Hub.Backoff(s.owner, resource); paid && err == nil && rest > 0 {
		state.restUntil = time.Now().Add(min(rest*time.Duration(sharing), max(rest, refreshEvery)))
	}
	return err
}

func (p *Poller) ofRepository(ctx context.Context, cfg *config.Config, repo db.Repository) listing {
	client, database := p.Hub.Repo(repo.ID, repo.Name), p.DB
	return listing{
		recent: client.Recent, labelled: client.Labelled,
		labels: func() ([]string, error) { return p.labelsOfRepository(ctx, cfg, client) },
		polledTo: func() (time.Time, error) {
			row, err := database.GetRepository(ctx, repo.ID)
			if row.PolledTo == nil {
				return time.Time{}, err
			}
			return *row.PolledTo, err
		},
		advance: func(to time.Time) error { return database.SetPolledTo(ctx, to, repo.ID) },
	}
}

func (p *Poller) readOwner(ctx context.Context, cfg *config.Config, s source, state *progress) (paid bool, err error) {
	hub, database := p.Hub, p.DB
	if state.owner.ID == 0 {
		p.spend(1)
		if state.owner, err = hub.Owner(ctx, s.owner); err != nil {
			return false, err
		}
	}
	return p.follow(ctx, cfg, s, state, listing{
		recent: func(ctx context.Context, seen github.Cursor) (github.Listing, error) {
			return hub.Recent(ctx, state.owner, seen)
		},
		labels: func() ([]string, error) { return p.labelsOfOwner(ctx, cfg, s.repos), nil },
		labelled: func(ctx context.Context, label string) ([]github.Entry, error) {
			return hub.Labelled(ctx, state.owner, label)
		},
		polledTo: func() (time.Time, error) {
			to, err := database.OwnerPolledTo(ctx, state.owner.ID)
			if db.Missing(err) {
				err = nil
			}
			return to, err
		},
		advance: func(to time.Time) error { return database.SetOwnerPolledTo(ctx, state.owner.ID, to) },
	})
}

// follow takes in what a listing has shown since it was last read, and reports whether that cost quota.
func (p *Poller) follow(ctx context.Context, cfg *config.Config, s source, state *progress, from listing) (paid bool, err error) {
	if state.cursor.Since.IsZero() {
		if state.cursor.Since, err = from.polledTo(); err != nil {
			return false, err
		}
	}
	// A label may be older than anything that the listing reaches.
	search := slices.ContainsFunc(s.repos, func(repo db.Repository) bool {
		_, searched := slices.BinarySearch(state.searched, repo.ID)
		return !searched
	})
	news, err := from.recent(ctx, state.cursor)
	if err != nil || news.Unchanged && !search {
		return false, err
	}
	if news.Gap || search && !news.Whole {
		labels, err := from.labels()
		if err != nil {
			return true, err
		}
		p.spend(len(labels))
		for _, label := range labels {
			older, err := from.labelled(ctx, label)
			if err != nil {
				return true, err
			}
			news.Entries = append(news.Entries, older...)
		}
	}
	if err := p.observeAll(ctx, cfg, s.repos, news.Entries); err != nil {
		return true, err
	}
	if err := from.advance(news.Next.Since); err != nil {
		return true, err
	}
	state.cursor, state.searched = news.Next, state.searched[:0]
	for _, repo := range s.repos {
		state.searched = append(state.searched, repo.ID)
	}
	return true, nil
}

// readBatch sweeps the next of a source's repositories.
func (p *Poller) readBatch(ctx context.Context, cfg *config.Config, s source, state *progress) error {
	if state.next >= len(s.repos) {
		state.next = 0
	}
	began := time.Now()
	swept, err := p.sweep(ctx, cfg, &state.batches, s.repos[state.next:])
	state.next += swept
	// GitHub allows GraphQL a minute of its time in each minute. This takes half at most.
	state.restUntil = time.Now().Add(time.Since(began))
	return err
}
