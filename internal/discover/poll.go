// Package discover notices what has changed on GitHub, by polls, sweeps and
// webhooks. All three end in observe, so it does not matter which comes first.
package discover

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"github.com/atelier-works/factory/internal/claim"
	"github.com/atelier-works/factory/internal/config"
	"github.com/atelier-works/factory/internal/db"
	"github.com/atelier-works/factory/internal/fault"
	"github.com/atelier-works/factory/internal/flow"
	"github.com/atelier-works/factory/internal/github"
	"github.com/atelier-works/factory/internal/item"
	"github.com/atelier-works/factory/internal/notify"
	"github.com/atelier-works/factory/internal/pause"
	"github.com/atelier-works/factory/internal/work"
)

// However often the schedules fire, discovery sends 220 requests in a minute at most.
const (
	requestsPerSecond = 3
	requestBurst      = 40
)

// Options is what a Poller works with.
type Options struct {
	DB        *db.DB
	Hub       *github.Hub
	Items     *item.Items
	Claims    *claim.Claims
	Notifier  *notify.Notifier
	Pauses    *pause.Pauses
	Faults    *fault.Classifier
	Watchlist *Watchlist
}

// Poller finds labels and closures. What it remembers is this instance's, since an ETag belongs to a token.
type Poller struct {
	Options
	// Observers are shown every entry, in the transaction that takes it in.
	Observers []func(ctx context.Context, tx *db.Tx, repoID int64, entries []github.Entry) error
	// AfterNews is called once entries have been taken in, to start what need not wait for a schedule.
	AfterNews func(context.Context) error

	allowance      *rate.Limiter
	collector      collector
	workflowLabels workflowLabels

	mu          sync.Mutex // held for a whole round
	config      *config.Config
	progress    map[sourceKey]*progress
	lastStart   time.Time // by the database's clock
	lastErr     error
	toldRuns    []int64        // the runs that have been given lastErr
	failedReads map[string]int // by name: the reads in a row that failed while others were answered
}

// NewPoller returns a Poller of the repositories on a watchlist.
func NewPoller(opts Options) *Poller {
	return &Poller{Options: opts, allowance: rate.NewLimiter(requestsPerSecond, requestBurst), failedReads: map[string]int{}}
}

// Poll nominates what is new and starts the claims of the given kinds. Polls that
// fall due together share one round of reading.
func (p *Poller) Poll(r *flow.Run, kinds ...work.Kind) error {
	ctx := r.Context()
	if err := p.Pauses.Check(ctx, 0, pause.GitHub); err != nil {
		return err
	}
	pollErr := p.roundFor(r)
	return cmp.Or(p.Claims.Start(ctx, r.Config, kinds...), pollErr)
}

// roundFor returns the result of a round that began no earlier than the run fell due.
// A run that is tried again gets a new one, or it would meet the same fault for ever.
func (p *Poller) roundFor(r *flow.Run) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	times, err := p.DB.RunTimes(r.Context(), r.ID)
	if err != nil {
		return err
	}
	if p.config != r.Config { // the labels may be others
		p.config, p.progress = r.Config, map[sourceKey]*progress{}
	}
	clockWentBack := times.Now.Before(p.lastStart)
	if p.lastStart.Before(times.CreatedAt) || clockWentBack || slices.Contains(p.toldRuns, r.ID) {
		p.lastStart, p.toldRuns = times.Now, nil
		p.lastErr = p.round(r.Context())
	}
	p.toldRuns = append(p.toldRuns, r.ID)
	return p.lastErr
}

// round reads the sources that are due. One that cannot be read does not hold up the others.
func (p *Poller) round(ctx context.Context) error {
	repos, listErr := p.Watchlist.Repositories(ctx, p.config)
	sources, err := p.sources(ctx, repos)
	if err != nil {
		return err
	}
	if err := p.readSideBySide(ctx, p.due(sources)); err != nil {
		return err
	}
	if err := cmp.Or(p.roundFailure(ctx, p.finishedReads(), unlessOneCredential(listErr)), p.announceLimits(ctx)); err != nil {
		return err
	}
	return p.Faults.GitHubAnswers(ctx, p.lastStart, p.inDoubt(sources))
}

func (p *Poller) sources(ctx context.Context, repos []db.Repository) (sources []source, err error) {
	unlistable := map[string]bool{}
	for _, repo := range repos {
		owner := ownerOf(repo.Name)
		if _, judged := unlistable[owner]; !judged {
			state := p.progress[sourceKey{byOwner, owner}]
			unlistable[owner] = !p.Hub.ListsOwner(owner) || state != nil && state.reading == nil && time.Now().Before(state.deniedUntil)
		}
	}
	sources = plan(repos, unlistable, nil)
	if slices.ContainsFunc(sources, func(s source) bool { return s.method == byBatch }) {
		busy, err := p.DB.BusyRepositories(ctx)
		if err != nil {
			return nil, err
		}
		sources = plan(repos, unlistable, busy)
	}
	for _, s := range sources {
		if p.progress[s.key()] == nil {
			p.progress[s.key()] = &progress{}
		}
	}
	return sources, nil
}

func (p *Poller) due(sources []source) []source {
	now := time.Now()
	sources = slices.DeleteFunc(slices.Clone(sources), func(s source) bool {
		state := p.progress[s.key()]
		return state.reading != nil || now.Before(state.restUntil) || s.method == byRepository && p.Watchlist.lostRepos.resting(s.repos[0])
	})
	return mostOverdue(sources, func(s source) time.Duration { return now.Sub(p.progress[s.key()].readAt) })
}

// spend counts requests that had to be sent against the polls that follow.
func (p *Poller) spend(requests int) { p.allowance.ReserveN(time.Now(), min(requests, requestBurst)) }
