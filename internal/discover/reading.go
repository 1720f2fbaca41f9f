package discover

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"github.com/atelier-works/factory/internal/github"
)

const (
	// patience is how long a round waits for its other reads once one has been answered.
	patience = 2 * time.Second
	// quietStrikes is how many reads of one source may fail in a row without a notice.
	quietStrikes = 1
)

// reading is one read of a source. It may outlast its round, and owns the source's progress until it is done.
type reading struct {
	name string
	done chan struct{}
	err  error
}

// readSideBySide starts to read the sources, and waits for them unless they keep another's news waiting.
func (p *Poller) readSideBySide(ctx context.Context, sources []source) error {
	cfg, results, open := p.config, make(chan error, len(sources)), 0
	for _, s := range sources {
		if !p.allowance.Allow() {
			break
		}
		t, read := p.progress[s.key()], &reading{name: s.name(), done: make(chan struct{})}
		t.readAt, t.reading = time.Now(), read
		open++
		go func() {
			// Each of its requests and statements has a deadline of its own.
			read.err = p.read(context.WithoutCancel(ctx), cfg, s, t, len(sources))
			close(read.done)
			results <- read.err
		}()
	}
	var enough <-chan time.Time
	for ; open > 0; open-- {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-enough:
			return nil
		case err := <-results:
			if err == nil && enough == nil {
				enough = time.After(patience)
			}
		}
	}
	return nil
}

// finishedReads collects, by name, the results that have come in since the last round.
func (p *Poller) finishedReads() map[string]error {
	results := map[string]error{}
	for _, t := range p.progress {
		if t.reading == nil {
			continue
		}
		select {
		case <-t.reading.done:
			results[t.reading.name] = t.reading.err
			t.answers, t.reading = t.reading.err == nil, nil
		default:
		}
	}
	return results
}

// judge returns the failure of a round. While GitHub answers for one source, its
// silence about another is no outage, and gets a notice with that one's name.
func (p *Poller) judge(ctx context.Context, results map[string]error, listErr error) (failure error) {
	answered := slices.Contains(slices.Collect(maps.Values(results)), nil)
	if !answered {
		clear(p.strikes)
	}
	if !answered || !github.Unavailable(listErr) {
		failure = listErr
	}
	maps.Copy(results, p.Watchlist.unanswered())
	for _, name := range slices.Sorted(maps.Keys(results)) {
		if err := results[name]; !answered || !github.Unavailable(err) {
			delete(p.strikes, name)
			failure = cmp.Or(failure, unlessOneCredential(err))
		} else if p.strikes[name]++; p.strikes[name] > quietStrikes {
			failure = cmp.Or(failure, p.Faults.FailsFor(ctx, name, err))
		}
	}
	return failure
}

// inDoubt names what this instance has yet to read, or failed to read the last time.
func (p *Poller) inDoubt(sources []source) []string {
	names := slices.Collect(maps.Keys(p.Watchlist.unanswered()))
	for _, s := range sources {
		if !p.progress[s.key()].answers {
			names = append(names, s.name())
		}
	}
	return names
}
