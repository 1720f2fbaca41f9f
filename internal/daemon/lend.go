package daemon

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"github.com/atelier-works/factory/internal/config"
	"github.com/atelier-works/factory/internal/doctor"
	"github.com/atelier-works/factory/internal/work"
)

// loanFile is locked while `factory doctor --checks` works in the caches. The doctor takes it and then looks
// at lockFile, and a daemon does the reverse, so that at least one of them sees the other.
const loanFile = "loan"

// lend gives the caches to a doctor, unless a daemon is using them or could not use what this user writes.
func (s StateDir) lend() (doctor.Caches, error) {
	if config.BelongsToService(string(s)) || !mayWriteAs(os.Geteuid(), string(s)) {
		return doctor.Caches{}, fmt.Errorf("%s is another user's", s)
	}
	if err := os.MkdirAll(string(s), 0o700); err != nil {
		return doctor.Caches{}, err
	}
	resolved, err := filepath.EvalSymlinks(string(s)) // sandboxes are given real paths
	if err != nil {
		return doctor.Caches{}, err
	}
	s = StateDir(resolved)
	loan, err := s.takeLoan()
	if errors.Is(err, unix.EWOULDBLOCK) {
		return doctor.Caches{}, fmt.Errorf("another `factory doctor` is using %s", s)
	} else if err != nil {
		return doctor.Caches{}, err
	}
	if s.InUse() {
		return doctor.Caches{}, errors.Join(fmt.Errorf("a daemon is using %s", s), loan.Close())
	}
	return doctor.Caches{Git: s.path(gitDir), Spaces: s.path(spacesDir), Packages: s.path(cacheDir), Loan: loan}, nil
}

// mayWriteAs reports whether a directory is a user's own, or would be. Root can make one anywhere, such as in another's home.
func mayWriteAs(user int, dir string) bool {
	info, err := os.Stat(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return user != 0 || mayWriteAs(user, filepath.Dir(dir))
	}
	return err == nil && int(info.Sys().(*syscall.Stat_t).Uid) == user
}

func (s StateDir) takeLoan() (*os.File, error) {
	file, err := os.OpenFile(s.path(loanFile), os.O_CREATE|os.O_RDWR, 0o600)
	if err != nil {
		return nil, err
	}
	if err := unix.Flock(int(file.Fd()), unix.LOCK_EX|unix.LOCK_NB); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return file, nil
}

// awaitLoan waits for a doctor that was in the caches before this daemon took the directory.
func (d *Daemon) awaitLoan(ctx context.Context) error {
	for tries := 1; d.StateDir.isLocked(loanFile); tries++ {
		if tries == 2 { // a doctor that only looks in is gone by now
			d.Log.Info("Waiting for `factory doctor --checks` to finish with the state directory")
		}
		if err := work.Sleep(ctx, 200*time.Millisecond); err != nil {
			return err
		}
	}
	return nil
}
