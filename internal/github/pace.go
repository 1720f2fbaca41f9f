package github

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"github.com/atelier-works/factory/internal/work"
)

const (
	writeBurst    = 10
	writesPerHour = 500
	// repositoryShare keeps part of the hour's writes from any one repository.
	repositoryShare = 450
	// longestPace is the longest wait that is worth holding a worker for.
	longestPace = 5 * time.Second
	// turnKept is how long a repository has to come back for its turn.
	turnKept = 5 * time.Second
)

// SharePace limits this Hub to its share of the writes, as one of so many instances.
func (h *Hub) SharePace(instances int) { h.instances.Store(int64(instances)) }

// Pace takes one write from the credential's allowance, waiting a few seconds
// at most. A longer wait takes nothing and is returned as a RateLimitError of
// LimitPacing. The write methods do not call Pace themselves.
func (c *Client) Pace(ctx context.Context) error {
	key, now := c.key(), c.hub.now()
	if err := key.meter.blocked(now); err != nil {
		return c.hub.keys.nameLimited(err, key)
	}
	key.pacer.share(int(c.hub.instances.Load()), now)
	wait, err := key.pacer.reserve(c.id, now)
	if err != nil || wait == 0 {
		return err
	}
	return work.Sleep(ctx, wait)
}

// pacer is one credential's allowance for writes, at which repositories take
// turns. A nil pacer allows all.
type pacer struct {
	perMinute int

	mu        sync.Mutex
	instances int // that each have such a pacer for the credential
	average   *rate.Limiter
	// recent holds the last hour's writes, oldest first. A bucket could keep to
	// the hourly limit only by giving up much of it.
	recent []booking
	// waiting holds the repositories that were turned away, and when they may return.
	waiting map[int64]time.Time
}

type booking struct {
	repoID int64
	at     time.Time
}

func newPacer(perMinute int) *pacer {
	if perMinute <= 0 {
		return nil
	}
	return &pacer{
		perMinute: perMinute, instances: 1, average: rate.NewLimiter(rate.Limit(perMinute)/60, writeBurst), waiting: map[int64]time.Time{},
	}
}

func (p *pacer) share(instances int, now time.Time) {
	if p == nil {
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.instances = max(instances, 1)
	p.average.SetLimitAt(now, rate.Limit(p.perMinute)/60/rate.Limit(p.instances))
	p.average.SetBurstAt(now, p.shareOf(writeBurst))
}

func (p *pacer) shareOf(writes int) int { return max(writes/p.instances, 1) }

func (p *pacer) reserve(repoID int64, now time.Time) (time.Duration, error) {
	if p == nil {
		return 0, nil
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.recent = slices.DeleteFunc(p.recent, func(b booking) bool { return now.Sub(b.at) >= time.Hour })
	maps.DeleteFunc(p.waiting, func(_ int64, back time.Time) bool { return now.Sub(back) > turnKept })

	turn := p.average.ReserveN(now, 1)
	wait := max(turn.DelayFrom(now), p.hourlyWait(repoID, now))
	if wait > longestPace || wait > 0 && p.outranked(repoID) {
		turn.CancelAt(now)
		p.waiting[repoID] = now.Add(wait)
		return 0, &RateLimitError{Limit: LimitPacing, Until: now.Add(wait), Left: wait}
	}
	delete(p.waiting, repoID)
	p.recent = append(p.recent, booking{repoID: repoID, at: now.Add(wait)})
	return wait, nil
}

// hourlyWait is the time until both the hour and the repository's share of it have room.
func (p *pacer) hourlyWait(repoID int64, now time.Time) time.Duration {
	own := 0
	for i, b := range slices.Backward(p.recent) {
		if b.repoID == repoID {
			own++
		}
		if own == p.shareOf(repositoryShare) || len(p.recent)-i == p.shareOf(writesPerHour) {
			return b.at.Add(time.Hour).Sub(now)
		}
	}
	return 0
}

// outranked reports whether another repository is waiting, and has gone longer without a write.
func (p *pacer) outranked(repoID int64) bool {
	last := map[int64]time.Time{}
	for _, b := range p.recent {
		last[b.repoID] = b.at
	}
	for other := range p.waiting {
		// One that waits for its share of the hour is not waiting for a turn.
		if last[other].Before(last[repoID]) && p.hourlyWait(other, last[repoID]) == 0 {
			return true
		}
	}
	return false
}
