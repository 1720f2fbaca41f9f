package daemon

import (
	"context"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/atelier-works/factory/internal/flow"
	"github.com/atelier-works/factory/internal/notify"
)

const (
	instanceStalled = "instance_stalled"

	// stalledAfter is in looks, a second apart. They are counted and not timed, so that a frozen process wakes healthy.
	stalledAfter = 30
	// hungAfter is how many times its usual time a schedule's job may take.
	hungAfter = 5
)

// pulse follows a count that grows as long as a part of the daemon makes progress.
type pulse struct {
	count  int64
	missed int
}

// look reports whether the part has stalled. The time for which it is excused does not count.
func (p *pulse) look(count int64, excused bool) bool {
	if p.missed++; excused || count != p.count {
		p.count, p.missed = count, 0
	}
	return p.missed >= stalledAfter
}

// health is whether this instance makes progress.
type health struct {
	schedules, flows pulse // takePulse's alone
	announced        *bool // announceStall's alone; nil until it has run, since a predecessor's notice may stand

	mu      sync.Mutex
	stalled map[string]bool // by part
	held    []flow.Overrun  // the ticks that faults keep from ending
}

func (d *Daemon) buildHealth(context.Context) error {
	d.every(time.Second, "take the pulse", d.takePulse)
	d.every(5*time.Second, "look for ticks that faults hold", d.findHeldTicks)
	d.every(5*time.Second, "tell of a stall", d.announceStall)
	d.every(2*time.Second, "record the runs that have stalled", d.engine.RecordStalls)
	d.every(5*time.Second, "tell of work that waits", d.pauses.AnnounceWaits)
	return nil
}

func (d *Daemon) findHeldTicks(ctx context.Context) error {
	held, err := d.scheduler.HeldByFaults(ctx)
	if err != nil {
		return err
	}
	d.health.mu.Lock()
	defer d.health.mu.Unlock()
	d.health.held = held
	return nil
}

// overruns lists the ticks that take longer than usual, at work or waiting.
func (d *Daemon) overruns() []flow.Overrun {
	d.health.mu.Lock()
	defer d.health.mu.Unlock()
	return append(d.engine.Overruns(), d.health.held...)
}

// takePulse waits for nothing outside the process.
func (d *Daemon) takePulse(context.Context) error {
	h, cutOff := &d.health, d.engine.Silence() > 0 // which watchDatabase announces
	stalled := map[string]bool{"schedules": h.schedules.look(d.scheduler.Rounds(), cutOff), "flows": h.flows.look(d.engine.Rounds(), cutOff)}
	for _, job := range d.overruns() {
		stalled["schedules"] = stalled["schedules"] || job.Took > hungAfter*job.Usual
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	h.stalled = stalled
	return nil
}

// parts says of each whether it has stalled. The caller must not change the map.
func (h *health) parts() map[string]bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.stalled
}

// complaint says what has stalled, or is empty.
func (h *health) complaint() string {
	parts := h.parts()
	names := slices.DeleteFunc(slices.Sorted(maps.Keys(parts)), func(part string) bool { return !parts[part] })
	if len(names) == 0 {
		return ""
	}
	return strings.Join(names, " and ") + " have stalled"
}

func (d *Daemon) announceStall(ctx context.Context) (err error) {
	var causes []string
	for _, job := range d.overruns() {
		causes = append(causes, "The schedule "+job.Flow+" is taking longer than usual.")
	}
	if complaint := d.health.complaint(); complaint != "" {
		causes = append(causes, "Its "+complaint+".")
	}
	stalled := len(causes) > 0
	switch {
	case stalled:
		slices.Sort(causes)
		err = d.notifier.RaiseNow(ctx, notify.Notice{
			Code: instanceStalled, Subject: d.host, Title: "factory on " + d.host + " is not making progress", Message: strings.Join(slices.Compact(causes), " "),
			Next: "Look in its log, and for a session that holds a lock in the database. If this lasts, restart factory.",
		})
	case d.health.announced == nil || *d.health.announced:
		err = d.notifier.ClearNow(ctx, instanceStalled, d.host, "factory on "+d.host+" is making progress again")
	}
	if err == nil || stalled {
		d.health.announced = &stalled
	}
	return err
}

func (d *Daemon) ready(w http.ResponseWriter, r *http.Request) {
	ctx, cancel := context.WithTimeout(r.Context(), 2*time.Second)
	defer cancel()
	complaint := d.health.complaint()
	if d.engine.Silence() > 0 || d.db.Pool.Ping(ctx) != nil {
		complaint = "the database does not answer"
	}
	if complaint != "" {
		http.Error(w, complaint, http.StatusServiceUnavailable)
		return
	}
	fmt.Fprintln(w, "ok")
}

// wedged reports whether a restart might help: work stands still although the database takes new connections.
func (d *Daemon) wedged(ctx context.Context) bool {
	return (d.health.complaint() != "" || d.engine.Silence() > 0) && d.db.Reachable(ctx)
}
