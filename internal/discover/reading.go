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
	// quietFailures is how many reads of one source may fail in a row without a notice.
	quietFailures = 1
)

// reading is one read of a source. It may outlast its round, and owns the source's progress until it is done.
type reading struct {
	name string
	done chan struct{}
	err  error
}

// readSideBySide reads the sources at the same time. Once one has been answered, it waits
// only a short while for the others, so that a slow source does not hold up what was found.
func (p *Poller) readSideBySide(ctx context.Context, sources []source) error {
	cfg, results, open := p.config, make(chan error, len(sources)), 0
	for _, s := range sources {
		if !p.allowance.Allow() {
			break
		}
		state, read := p.progress[s.key()], &reading{name: s.name(), done: make(chan struct{})}
		state.readAt, state.reading = time.Now(), read
		open++
		go func() {
			// Each of its requests and statements has a deadline of its own.
			read.err = p.read(context.WithoutCancel(ctx), cfg, s, state, len(sources))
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
	for _, state := range p.progress {
		if state.reading == nil {
			continue
		}
		select {
		case <-state.reading.done:
			results[state.reading.name] = state.reading.err
			state.answers, state.reading = state.reading.err == nil, nil
		default:
		}
	}
	return results
}

// roundFailure returns the error with which a round ends. If GitHub has answered for one source,
// its failure for another is no outage. That source gets a notice of its own instead.
func (p *Poller) roundFailure(ctx context.Context, results map[string]error, listErr error) (failure error) {
	answered := slices.Contains(slices.Collect(maps.Values(results)), nil)
	if !answered {
		clear(p.failedReads)
	}
	if !answered || !github.Unavailable(listErr) {
		failure = listErr
	}
	maps.Copy(results, p.Watchlist.unanswered())
	for _, name := range slices.Sorted(maps.Keys(results)) {
		err := results[name]
		if !answered || !github.Unavailable(err) {
			delete(p.failedReads, name)
			failure = cmp.Or(failure, unlessOneCredential(err))
			continue
		}
		p.failedReads[name]++
		if p.failedReads[name] > quietFailures {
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
