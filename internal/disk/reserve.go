package disk

import (
	"errors"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"

	"github.com/atelier-works/factory/internal/host"
)

// The reserve is in two parts, since whatever has filled the disk may go on to take the first.
const (
	forRunning  = "reserve-running"
	forStarting = "reserve-starting"
)

// Reserve is disk space that is held in files, and given up when nothing else is left.
type Reserve struct {
	Dir       string
	PartBytes int64
}

// keep makes the parts while there is room, and gives up the first when there is none.
func (r Reserve) keep(supply host.Supply) error {
	switch {
	case supply.Free < r.PartBytes:
		return r.release(forRunning)
	case supply.Free >= LeastFree+2*r.PartBytes && r.PartBytes > 0:
		return errors.Join(r.hold(forRunning), r.hold(forStarting))
	}
	return nil
}

// ReleaseIfNeeded gives up all of the reserve for a daemon that starts on a full disk.
func (r Reserve) ReleaseIfNeeded() error {
	if NeedOf(r.Dir, r.PartBytes).Missing() <= 0 {
		return nil
	}
	return errors.Join(r.release(forRunning), r.release(forStarting))
}

func (r Reserve) release(part string) error { return os.RemoveAll(filepath.Join(r.Dir, part)) }

func (r Reserve) hold(part string) error {
	path := filepath.Join(r.Dir, part)
	if info, err := os.Stat(path); err == nil && info.Size() == r.PartBytes {
		return nil
	}
	file, err := os.OpenFile(path, os.O_CREATE|os.O_WRONLY|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	_, err = io.CopyN(file, rand.NewChaCha8([32]byte{}), r.PartBytes) // zeros take no room on a file system that compresses
	return errors.Join(err, file.Close())
}
