package sandbox

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/atelier-works/factory/internal/dirs"
)

const scratchPrefix = "factory-run-"

// scratch is a run's own directory. It is locked while in use, which tells it
// from one that a killed daemon left.
type scratch struct {
	dir  string
	lock *os.File
}

// openTempDir makes the parent of the scratch directories and clears out the
// abandoned ones.
func openTempDir(dir string) (string, error) {
	dir, err := filepath.Abs(cmp.Or(dir, os.TempDir()))
	if err != nil {
		return "", err
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return "", err
	}
	entries, err := os.ReadDir(dir)
	for _, entry := range entries {
		if !entry.IsDir() || !strings.HasPrefix(entry.Name(), scratchPrefix) {
			continue
		}
		// A new one may be about to be locked.
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > time.Minute {
			abandoned := scratch{dir: filepath.Join(dir, entry.Name())}
			if abandoned.lock, _ = dirs.TryFlock(abandoned.dir, dirs.Exclusive); abandoned.lock != nil {
				abandoned.remove()
			}
		}
	}
	return dir, err
}

func newScratch(parent string) (*scratch, error) {
	dir, err := os.MkdirTemp(parent, scratchPrefix)
	if err != nil {
		return nil, err
	}
	lock, err := dirs.TryFlock(dir, dirs.Exclusive)
	if lock == nil {
		return nil, errors.Join(cmp.Or(err, errors.New("another process has taken "+dir)), os.Remove(dir))
	}
	return &scratch{dir, lock}, nil
}

func (s *scratch) tmp() string   { return filepath.Join(s.dir, "tmp") }
func (s *scratch) hosts() string { return filepath.Join(s.dir, "hosts") }

// complete gives spec absolute directories, throw-away ones where it has none.
func (s *scratch) complete(spec Spec) (Spec, error) {
	errs := []error{os.Mkdir(s.tmp(), 0o700)}
	settle := func(dir, name string) string {
		if dir == "" {
			dir = filepath.Join(s.dir, name)
			errs = append(errs, os.Mkdir(dir, 0o700))
		}
		dir, err := filepath.Abs(dir)
		errs = append(errs, err)
		return dir
	}
	spec.Home = settle(spec.Home, "home")
	spec.Cache = settle(spec.Cache, "cache")
	spec.Dir = settle(cmp.Or(spec.Dir, spec.Home), "")
	return spec, errors.Join(errs...)
}

// remove deletes the directory. What is left all the same, the next Open tries again.
func (s *scratch) remove() {
	defer s.lock.Close()
	_ = dirs.Remove(s.dir)
}
