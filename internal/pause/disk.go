package pause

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

const diskFreed flow.Topic = "disk"

const (
	diskFull = "disk_full"
	// LeastFree keeps agents from being paid for edits that cannot be saved,
	// and leaves the private database room to go on.
	LeastFree = 200 << 20
)

// Disk is where this instance keeps its state.
type Disk struct {
	Host string
	Dir  string
}

func (d Disk) notice() notify.Notice {
	return notify.Notice{
		Code: diskFull, Subject: d.Host, Title: "The disk of " + d.Host + " is full",
		Next: fmt.Sprintf("Work waits until the state directory has %d MB free.", LeastFree>>20),
	}
}

// CheckDisk returns gitwt.ErrDiskFull when there is too little room to start work.
func (p *Pauses) CheckDisk() error {
	var stat unix.Statfs_t
	if err := unix.Statfs(p.disk.Dir, &stat); err != nil {
		return fmt.Errorf("measure the free space: %w", err)
	}
	if stat.Bavail*uint64(stat.Bsize) < LeastFree {
		return gitwt.ErrDiskFull
	}
	return nil
}

// TendDisk clears this host's notice once there is room again.
func (p *Pauses) TendDisk(ctx context.Context) error {
	hosts, err := p.db.StandingNoticeSubjects(ctx, diskFull)
	if err != nil || !slices.Contains(hosts, p.disk.Host) || p.CheckDisk() != nil {
		return err
	}
	return p.db.Tx(ctx, func(tx *db.Tx) error {
		if err := p.notifier.Clear(ctx, tx, diskFull, p.disk.Host, "The disk of "+p.disk.Host+" has room again"); err != nil {
			return err
		}
		return p.engine.Wake(ctx, tx, diskFreed)
	})
}
