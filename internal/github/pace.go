package github

import (
	"context"
	"sync"
	"time"

	"golang.org/x/time/rate"
)

const (
	writeBurst    = 10
	writesPerHour = 500
	// longestPace is the longest wait that is worth holding a worker for.
	longestPace = 5 * time.Second
)

// Pace takes one write from the credential's allowance, waiting a few seconds
// at most. A longer wait takes nothing and is returned as a RateLimitError of
// LimitPacing. The write methods do not call Pace themselves.
func (c *Client) Pace(ctx context.Context) error {
	key, now := c.key(), c.hub.now()
	if err := key.meter.blocked(now); err != nil {
		return err
	}
	wait, err := key.pacer.reserve(now)
	if err != nil || wait == 0 {
		return err
	}
	select {
	case <-time.After(wait):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// pacer is one credential's allowance for writes. A nil pacer allows all.
type pacer struct {
	mu      sync.Mutex
	average *rate.Limiter
	// recent holds the times of the last writes, oldest first. A bucket could
	// keep to the hourly limit only by giving up much of it.
	recent []time.Time
}

func newPacer(perMinute int) *pacer {
	if perMinute <= 0 {
		return nil
	}
	return &pacer{average: rate.NewLimiter(rate.Limit(perMinute)/60, writeBurst)}
}

func (p *pacer) reserve(now time.Time) (time.Duration, error) {
	if p == nil {
		return 0, nil
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	turn := p.average.ReserveN(now, 1)
	wait := turn.DelayFrom(now)
	full := len(p.recent) == writesPerHour
	if full {
		wait = max(wait, p.recent[0].Add(time.Hour).Sub(now))
	}
	if wait > longestPace {
		turn.CancelAt(now)
		return 0, &RateLimitError{Limit: LimitPacing, Until: now.Add(wait)}
	}
	if full {
		p.recent = p.recent[1:]
	}
	p.recent = append(p.recent, now.Add(wait))
	return wait, nil
}
