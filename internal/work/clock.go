package work

import (
	"context"
	"time"
)

// Clock is this host's clock, which other hosts, GitHub and the database need not agree with.
// Only tests set Skew, to show that nothing relies on their agreeing.
type Clock struct{ Skew time.Duration }

// Now is time.Now by this clock.
func (c Clock) Now() time.Time { return time.Now().Add(c.Skew) }

// Since is time.Since by this clock.
func (c Clock) Since(t time.Time) time.Duration { return c.Now().Sub(t) }

// Sleep lets length pass. It returns ctx's error if ctx ends first.
func Sleep(ctx context.Context, length time.Duration) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(length):
		return nil
	}
}
