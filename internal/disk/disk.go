// Package disk keeps room under this instance's state directory, and says when there is none.
package disk

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"github.com/atelier-works/factory/internal/db"
	"github.com/atelier-works/factory/internal/flow"
	"github.com/atelier-works/factory/internal/gitwt"
	"github.com/atelier-works/factory/internal/host"
	"github.com/atelier-works/factory/internal/notify"
)

// Freed wakes the runs that wait for room.
const Freed flow.Topic = "disk"

const (
	fullNotice = "disk_full"
	// LeastFree keeps agents from being paid for edits that cannot be saved,
	// and leaves the private database room to go on.
	LeastFree = 200 << 20
	// AmpleFree is the free space below which one large build could make work wait.
	AmpleFree = 5 << 30

	// databasePatience is short, since a database on the full disk may never answer.
	databasePatience = 5 * time.Second
)

// Monitor watches one directory's file system.
type Monitor struct {
	DB       *db.DB
	Engine   *flow.Engine
	Notifier *notify.Notifier
	Host     string
	Dir      string
	Reserve  Reserve
	// Free deletes what can be made again, as far as the need goes.
	Free func(context.Context, Need) error

	wanted atomic.Bool

	// These belong to Watch.
	wasFull       bool
	announcedOnly bool // the news of a full disk was sent, but its notice could not be stored
	lastFreeAt    time.Time
}

// Need says how much to free.
type Need struct {
	UnusedFor time.Duration // what was used more recently than this stays
	Missing   func() int64  // the bytes that are still to be freed
	// Dire allows even edits that are not stored yet to be deleted.
	Dire bool
}

// NeedOf is the need to have so many bytes free under dir.
func NeedOf(dir string, free int64) Need {
	return Need{Missing: func() int64 {
		supply, err := host.Disk(dir)
		if err != nil {
			return 0 // unknown is not full
		}
		return free - supply.Free
	}}
}

// Check returns gitwt.ErrDiskFull when there is too little room to start work.
func (m *Monitor) Check() error {
	supply, err := host.Disk(m.Dir)
	if err == nil && supply.Free < LeastFree {
		return gitwt.ErrDiskFull
	}
	return err
}

// WantRoom says that some work did not fit, so that the next Watch frees what it can.
func (m *Monitor) WantRoom() { m.wanted.Store(true) }

// Watch frees space as it runs low, and keeps the notice about a disk that stays full. It is called every few seconds.
func (m *Monitor) Watch(ctx context.Context) error {
	supply, err := host.Disk(m.Dir)
	if err != nil {
		return err
	}
	err = m.Reserve.keep(supply)
	// A run that filled the disk is stopped within moments, and its files go with it.
	staysFull := supply.Free < LeastFree && m.wasFull
	if need, ok := m.need(supply, staysFull); ok {
		m.lastFreeAt, err = time.Now(), errors.Join(err, m.Free(ctx, need))
	}
	m.wasFull = m.Check() != nil
	switch {
	case !m.wasFull:
		return errors.Join(err, m.clearNotice(ctx))
	case staysFull:
		m.raiseNotice(ctx)
	}
	return err
}

func (m *Monitor) need(supply host.Supply, staysFull bool) (Need, bool) {
	const lately, rest = time.Hour, 10 * time.Minute
	low := min(max(supply.Capacity/10, 2*LeastFree), AmpleFree)
	switch {
	case supply.Free < LeastFree:
		need := NeedOf(m.Dir, LeastFree)
		need.Dire = staysFull
		return need, true
	case m.wanted.Swap(false):
		return NeedOf(m.Dir, AmpleFree), true
	case supply.Free < low && time.Since(m.lastFreeAt) > rest:
		need := NeedOf(m.Dir, low)
		need.UnusedFor = lately
		return need, true
	}
	return Need{}, false
}

func (m *Monitor) raiseNotice(ctx context.Context) {
	storing, cancel := context.WithTimeout(ctx, databasePatience)
	defer cancel()
	notice := notify.Notice{
		Code: fullNotice, Subject: m.Host, Title: "The disk of " + m.Host + " is full",
		Message: "factory has deleted the caches and trees that were not in use.",
		Next:    fmt.Sprintf("Work waits until the state directory has %d MB free.", LeastFree>>20),
	}
	if err := m.Notifier.RaiseNow(storing, notice); err == nil || ctx.Err() != nil {
		m.announcedOnly = false
	} else if !m.announcedOnly {
		m.announcedOnly = true
		m.Notifier.SendUnqueued(ctx, notify.Message{Event: notify.Raised, Tone: notify.Bad, Title: notice.Title, Text: notice.Message, Next: notice.Next})
	}
}

func (m *Monitor) clearNotice(ctx context.Context) error {
	news := "The disk of " + m.Host + " has room again"
	hosts, err := m.DB.StandingNoticeSubjects(ctx, fullNotice)
	if err != nil {
		return err
	}
	stands, announced := slices.Contains(hosts, m.Host), m.announcedOnly
	if !stands && !announced {
		return nil
	}
	m.announcedOnly = false
	return m.DB.Tx(ctx, func(tx *db.Tx) (err error) {
		if stands {
			err = m.Notifier.Clear(ctx, tx, fullNotice, m.Host, news)
		} else {
			err = m.Notifier.Send(ctx, tx, notify.Message{Event: notify.Cleared, Tone: notify.Good, Title: news})
		}
		return errors.Join(err, m.Engine.Wake(ctx, tx, Freed))
	})
}
