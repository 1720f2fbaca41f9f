package daemon

import (
	"context"
	"sync"
	"time"

	"github.com/atelier-works/factory/internal/db"
)

// chore is small upkeep that every instance does by itself, and that no setting can turn off.
type chore struct {
	name     string
	interval time.Duration
	do       func(context.Context) error
}

func (d *Daemon) every(interval time.Duration, name string, do func(context.Context) error) {
	d.chores = append(d.chores, chore{name: name, interval: interval, do: do})
}

func (d *Daemon) doChores(ctx context.Context) {
	var running sync.WaitGroup
	for _, c := range d.chores {
		running.Go(func() { d.repeat(ctx, c) })
	}
	running.Wait()
}

func (d *Daemon) repeat(ctx context.Context, c chore) {
	// Tickers that start together fire together, so an idle daemon wakes once a second.
	ticker := time.NewTicker(c.interval)
	defer ticker.Stop()
	for reported := ""; ; {
		err := c.do(ctx)
		switch {
		case err == nil:
			reported = ""
		case ctx.Err() == nil && !db.Unavailable(err) && err.Error() != reported:
			reported = err.Error()
			d.Log.Error("Could not "+c.name, "error", err)
		}
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
	}
}
