// Package disk watches the free space under this instance's state directory.
package disk

import (
	"context"
	"fmt"
	"slices"

	"golang.org/x/sys/unix"

	"github.com/atelier-works/factory/internal/db"
	"github.com/atelier-works/factory/internal/flow"
	"github.com/atelier-works/factory/internal/gitwt"
	"github.com/atelier-works/factory/internal/notify"
)

// Freed wakes the runs that wait for room.
const Freed flow.Topic = "disk"

const (
	fullNotice = "disk_full"
	// LeastFree keeps agents from being paid for edits that cannot be saved,
	// and leaves the private database room to go on.
	LeastFree = 200 << 20
)

// Monitor watches one directory's file system.
type Monitor struct {
	DB       *db.DB
	Engine   *flow.Engine
	Notifier *notify.Notifier
	Host     string
	Dir      string
}

// Notice says that the disk is full.
func (m *Monitor) Notice() notify.Notice {
	return notify.Notice{
		Code: fullNotice, Subject: m.Host, Title: "The disk of " + m.Host + " is full",
		Next: fmt.Sprintf("Work waits until the state directory has %d MB free.", LeastFree>>20),
	}
}

// Check returns gitwt.ErrDiskFull when there is too little room to start work.
func (m *Monitor) Check() error {
	var stat unix.Statfs_t
	if err := unix.Statfs(m.Dir, &stat); err != nil {
		return fmt.Errorf("measure the free space: %w", err)
	}
	if stat.Bavail*uint64(stat.Bsize) < LeastFree {
		return gitwt.ErrDiskFull
	}
	return nil
}

// ClearNotice clears this host's notice once there is room again.
func (m *Monitor) ClearNotice(ctx context.Context) error {
	hosts, err := m.DB.StandingNoticeSubjects(ctx, fullNotice)
	if err != nil || !slices.Contains(hosts, m.Host) || m.Check() != nil {
		return err
	}
	return m.DB.Tx(ctx, func(tx *db.Tx) error {
		if err := m.Notifier.Clear(ctx, tx, fullNotice, m.Host, "The disk of "+m.Host+" has room again"); err != nil {
			return err
		}
		return m.Engine.Wake(ctx, tx, Freed)
	})
}
