package gitwt

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"

	"github.com/atelier-works/factory/internal/dirs"
	"github.com/atelier-works/factory/internal/work"
)

const (
	branchRefs = "refs/remotes/origin/"
	tagRefs    = "refs/tags/"
)

// plainAttributes overrides every .gitattributes, so that only its content decides whether a file
// is binary or how it merges. Line endings follow the repository. No filter is ever configured.
const plainAttributes = "* !diff !merge !conflict-marker-size\n"

// Mirror is the local copy of one repository. It is safe for concurrent use.
type Mirror struct {
	store *Store
	id    int64
	dir   string

	busy    chan struct{} // held while refs change
	started atomic.Int64  // how many fetches of the branches have begun
	fetched int64         // the number of the last that succeeded; guarded by busy
	suspect atomic.Bool   // git has complained of damage
}

// Fetch brings all branches and tags up to date and returns the mirror, which then holds
// everything that was pushed before the call.
func (s *Store) Fetch(ctx context.Context, remote Remote) (*Mirror, error) {
	m := s.Mirror(remote.RepoID)
	asked := m.started.Load()
	err := m.locked(ctx, func() error {
		if m.fetched > asked {
			return nil // a fetch that began after this call has served it too
		}
		number := m.started.Add(1)
		if err := m.fetch(ctx, remote); err != nil {
			return err
		}
		m.fetched = number
		return nil
	})
	if err != nil {
		return nil, fmt.Errorf("fetch: %w", err)
	}
	return m, nil
}

// FetchCommit makes sure that the mirror holds a commit, and uses the network
// only if it does not. The error is ErrNoCommit if the remote lacks it too.
func (s *Store) FetchCommit(ctx context.Context, remote Remote, sha string) (*Mirror, error) {
	m := s.Mirror(remote.RepoID)
	if err := m.FetchCommit(ctx, remote, sha); err != nil {
		return nil, err
	}
	return m, nil
}

// FetchCommit is Store.FetchCommit for a mirror that the caller has chosen.
func (m *Mirror) FetchCommit(ctx context.Context, remote Remote, sha string) error {
	has, err := m.Has(ctx, sha)
	if errors.Is(err, ErrDamaged) || err == nil && (!has || m.suspect.Load()) {
		err = m.locked(ctx, func() error {
			// A mirror learns its object format from a plain fetch, and until then takes such a SHA for a name.
			if len(sha) == sha256Length {
				if err := m.fetch(ctx, remote); err != nil {
					return err
				}
			}
			return m.fetch(ctx, remote, sha)
		})
	}
	if err != nil {
		return fmt.Errorf("fetch commit %s: %w", sha, err)
	}
	return m.keep(sha)
}

// fetch gets the branches, the tags and the further refspecs, mending the mirror as far
// as it must. The caller holds the lock.
func (m *Mirror) fetch(ctx context.Context, remote Remote, refspecs ...string) error {
	attempt := func() error {
		_, err := m.run(ctx, command{remote: &remote, args: append([]string{
			"fetch", "--quiet", "--prune", "--no-tags", "--no-write-fetch-head", "--no-auto-maintenance",
			"--no-recurse-submodules", "--no-show-forced-updates",
			remote.URL, "+refs/heads/*:" + branchRefs + "*", "+" + tagRefs + "*:" + tagRefs + "*",
		}, refspecs...)})
		return err
	}
	if err := m.mend(ctx); err != nil {
		return err
	}
	err := attempt()
	failure, ok := errors.AsType[*gitError](err)
	switch {
	case !ok:
		return err
	case strings.Contains(failure.stderr, "mismatched algorithms"):
		err = m.create(ctx, "sha256")
	case failure.kind == nil || errors.Is(err, ErrDamaged) || strings.Contains(failure.stderr, "bad object"):
		if !m.removeStaleLocks() {
			m.suspect.Store(true)
		}
		err = m.mend(ctx)
	default:
		return err
	}
	if err != nil {
		return err
	}
	return attempt()
}

// mend creates the mirror if it is absent, half-made, or suspect and damaged.
func (m *Mirror) mend(ctx context.Context) error {
	if !m.isWhole() {
		return m.create(ctx, "sha1")
	}
	if !m.suspect.Load() {
		return nil
	}
	_, err := m.git(ctx, "fsck", "--no-dangling", "--no-progress")
	if failure, ok := errors.AsType[*gitError](err); ok && failure.code > 0 {
		return m.create(ctx, "sha1")
	}
	m.suspect.Store(err != nil)
	return err
}

// create starts the mirror afresh. Its attributes file, written last, marks it as whole.
func (m *Mirror) create(ctx context.Context, objectFormat string) error {
	_ = os.Remove(m.attributesFile())
	if err := errors.Join(dirs.Remove(m.dir), os.MkdirAll(m.dir, 0o700)); err != nil {
		return fileError("clear the mirror", err)
	}
	if _, err := m.git(ctx, "init", "--quiet", "--bare", "--template=", "--object-format="+objectFormat); err != nil {
		return err
	}
	m.suspect.Store(false)
	return fileError("create the mirror", replaceFile(m.attributesFile(), []byte(plainAttributes)))
}

func (m *Mirror) objects() string { return filepath.Join(m.dir, "objects") }

func (m *Mirror) attributesFile() string { return filepath.Join(m.dir, "info", "attributes") }

// isWhole reports whether create has run to its end.
func (m *Mirror) isWhole() bool { return exists(m.attributesFile()) }

// removeStaleLocks reports whether it found any. The caller holds the mirror's
// lock, so no living process owns one.
func (m *Mirror) removeStaleLocks() (found bool) {
	_ = filepath.WalkDir(m.dir, func(path string, _ fs.DirEntry, err error) error {
		if err == nil && (strings.HasSuffix(path, ".lock") || filepath.Base(path) == "packed-refs.new") {
			found = os.Remove(path) == nil || found
		}
		return nil
	})
	return found
}

func (m *Mirror) locked(ctx context.Context, do func() error) error {
	waited := work.WaitingFor(ctx, "its turn at the repository's mirror")
	select {
	case m.busy <- struct{}{}:
		waited()
		defer func() { <-m.busy }()
		return do()
	case <-ctx.Done():
		waited()
		return ctx.Err()
	}
}

func (m *Mirror) git(ctx context.Context, args ...string) ([]byte, error) {
	return m.run(ctx, command{args: args})
}

func (m *Mirror) run(ctx context.Context, c command) ([]byte, error) {
	out, err := m.store.run(ctx, m.dir, c)
	if errors.Is(err, ErrDamaged) {
		m.suspect.Store(true)
	}
	return out, err
}
