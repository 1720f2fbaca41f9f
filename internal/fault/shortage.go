package fault

import (
	"context"
	"slices"
	"time"

	"github.com/atelier-works/factory/internal/disk"
	"github.com/atelier-works/factory/internal/flow"
	"github.com/atelier-works/factory/internal/notify"
	"github.com/atelier-works/factory/internal/work"
)

const hostEased flow.Topic = "host"

const (
	hostShort = "host_short"

	// Each try of work that does not fit strains the host again, so after some tries the waits become long.
	triesBeforeLongWait = 8
	longWait            = 10 * time.Minute
)

// waitForShortage gives the wait for a shortage of this host. A disk that is full has its own notice.
func (c *Classifier) waitForShortage(ctx context.Context, short *work.Shortage, persists bool) *flow.Wait {
	if short.Resource == work.Disk {
		if c.Disk.Check() != nil {
			return &flow.Wait{Reason: "room on the disk", Topic: disk.Freed, Fault: true}
		}
		c.Disk.WantRoom()
	}
	c.wasShort.Store(true)
	if persists {
		// A notice that cannot be stored is raised at the next try.
		_ = c.Notifier.RaiseNow(ctx, notify.Notice{
			Code: hostShort, Subject: c.Disk.Host, Title: c.Disk.Host + " is short of " + short.Resource.Noun(),
			Next: "Work waits and tries again. If this lasts, give factory more, or lower `claude.concurrency` and `sandbox.concurrency`.",
		})
	}
	return &flow.Wait{Reason: "the host to have " + short.Resource.Noun() + " to spare", Topic: hostEased, Fault: true}
}

// ClearShortage clears this host's notice if no run waits for a shortage, and none has met one since the last call.
func (c *Classifier) ClearShortage(ctx context.Context) error {
	if c.wasShort.Swap(false) {
		return nil
	}
	hosts, err := c.DB.StandingNoticeSubjects(ctx, hostShort)
	if err != nil || !slices.Contains(hosts, c.Disk.Host) {
		return err
	}
	if waiting, err := c.DB.CountRunsWaitingOn(ctx, string(hostEased)); err != nil || waiting > 0 {
		return err
	}
	return c.Notifier.ClearNow(ctx, hostShort, c.Disk.Host, c.Disk.Host+" has enough for its work again")
}
