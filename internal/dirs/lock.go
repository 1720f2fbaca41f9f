package dirs

import (
	"errors"
	"io/fs"
	"os"
	"syscall"
)

// LockKind says whether others may hold a lock on the same directory.
type LockKind int

// The kinds.
const (
	Shared    LockKind = syscall.LOCK_SH
	Exclusive LockKind = syscall.LOCK_EX
)

// TryFlock locks a directory until the file is closed. The file is nil, with no error,
// if the directory is absent or another lock is in the way.
func TryFlock(dir string, kind LockKind) (*os.File, error) {
	lock, err := os.Open(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	if err = syscall.Flock(int(lock.Fd()), int(kind)|syscall.LOCK_NB); err == nil {
		// It may have been deleted since it was opened.
		locked, _ := lock.Stat()
		if present, _ := os.Stat(dir); os.SameFile(locked, present) {
			return lock, nil
		}
	}
	lock.Close()
	if errors.Is(err, syscall.EWOULDBLOCK) {
		return nil, nil
	}
	return nil, err
}
