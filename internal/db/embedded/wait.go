package embedded

import (
	"context"
	"errors"
	"fmt"
	"os"
	"syscall"
	"time"

	"github.com/atelier-works/factory/internal/work"
)

const pollInterval = 5 * time.Millisecond

var errLocked = errors.New("locked")

// waitForLock takes the lock on file. It lasts until every copy of the
// descriptor is closed, those in child processes included.
func waitForLock(ctx context.Context, file *os.File, patience time.Duration) error {
	deadline := time.Now().Add(patience)
	for {
		err := syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB)
		switch {
		case err == nil:
			return nil
		case !errors.Is(err, syscall.EWOULDBLOCK) && !errors.Is(err, syscall.EINTR):
			return fmt.Errorf("lock %s: %w: keep the state directory on a local disk", file.Name(), err)
		case time.Now().After(deadline):
			return errLocked
		}
		if err := work.Sleep(ctx, pollInterval); err != nil {
			return err
		}
	}
}
