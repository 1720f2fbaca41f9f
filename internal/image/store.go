// Package image pulls container images, and keeps them unpacked for the sandbox.
//
// Each digest has a directory, whose record is written last and deleted first: without it the
// directory counts for nothing. Whoever uses an image holds a shared lock on that directory, and
// whoever fills or deletes it an exclusive one, so `factory doctor` can share them with a daemon.
package image

import (
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"golang.org/x/sync/singleflight"

	"github.com/atelier-works/factory/internal/dirs"
	"github.com/atelier-works/factory/internal/sandbox"
	"github.com/atelier-works/factory/internal/work"
)

// What an image's directory holds.
const (
	rootDir    = "root"
	recordFile = "image.json" // its time is that of the image's last use
)

// Store is the images on one host. Dir is enough for List and Remove.
type Store struct {
	Dir       string
	Sandbox   *sandbox.Sandbox // knows which hosts may be asked
	MaxBytes  func() int64     // for one image, packed or unpacked
	CheckDisk func() error

	patience time.Duration // in place of silence, for tests
	logins   singleflight.Group
}

type record struct {
	Env   []string `json:"env"`
	Bytes int64    `json:"bytes"`
}

// Lease is an unpacked image, which stays until it is released.
type Lease struct {
	sandbox.Image
	Pulled bool // it was not on this host before
	lock   *os.File
}

// Release lets the image be removed.
func (l *Lease) Release() { _ = l.lock.Close() }

// Use returns an image, and pulls it if it is not on this host. Its errors are those of Pin.
func (s *Store) Use(ctx context.Context, image work.Image) (*Lease, error) {
	digest, err := v1.NewHash(image.Digest)
	if err != nil {
		return nil, err
	}
	dir := filepath.Join(s.Dir, digest.Hex)
	if lease, err := leaseIfWhole(dir); lease != nil || err != nil {
		return lease, err
	}
	defer work.WaitingFor(ctx, "the image "+image.Name)()
	for {
		if err := s.fill(ctx, image, dir); err != nil {
			return nil, err
		}
		if lease, err := leaseIfWhole(dir); err != nil {
			return nil, err
		} else if lease != nil {
			lease.Pulled = true
			return lease, nil
		}
		select { // someone else is pulling or deleting it
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-time.After(100 * time.Millisecond):
		}
	}
}

// leaseIfWhole returns nil unless the directory holds a whole image.
func leaseIfWhole(dir string) (*Lease, error) {
	lock, err := dirs.TryFlock(dir, dirs.Shared)
	if lock == nil {
		return nil, err
	}
	found, whole, err := readRecord(dir)
	if !whole {
		return nil, errors.Join(err, lock.Close())
	}
	now := time.Now()
	_ = os.Chtimes(filepath.Join(dir, recordFile), now, now) // it only orders what is removed
	return &Lease{Image: sandbox.Image{Root: filepath.Join(dir, rootDir), Env: found.Env}, lock: lock}, nil
}

// fill pulls an image unless someone else has its directory.
func (s *Store) fill(ctx context.Context, image work.Image, dir string) (err error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	lock, err := dirs.TryFlock(dir, dirs.Exclusive)
	if lock == nil {
		return err
	}
	defer lock.Close()
	if _, whole, err := readRecord(dir); whole || err != nil {
		return err
	}
	defer func() {
		if err != nil {
			_ = discard(dir) // List clears what stays
		}
	}()
	root := filepath.Join(dir, rootDir)
	if err := errors.Join(dirs.Remove(root), os.Mkdir(root, 0o755)); err != nil {
		return err
	}
	env, err := s.pull(ctx, image, root)
	if err != nil {
		return explain(ctx, image.Name, err)
	}
	encoded, err := json.Marshal(record{Env: env, Bytes: dirs.Measure(root).Bytes})
	if err = errors.Join(err, dirs.Flush(lock)); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(dir, recordFile), encoded, 0o600)
}

func readRecord(dir string) (found record, whole bool, err error) {
	encoded, err := os.ReadFile(filepath.Join(dir, recordFile))
	if errors.Is(err, fs.ErrNotExist) {
		return found, false, nil
	}
	whole = err == nil && json.Unmarshal(encoded, &found) == nil
	return found, whole, err
}

func discard(dir string) error {
	if err := dirs.Remove(filepath.Join(dir, recordFile)); err != nil {
		return err
	}
	return dirs.Remove(dir)
}

// Unpacked is an image on this host.
type Unpacked struct {
	ID    string
	Bytes int64
	Used  time.Time
}

// List returns the whole images, and deletes what a crash has left of others.
func (s *Store) List() (all []Unpacked, err error) {
	entries, err := os.ReadDir(s.Dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	for _, entry := range entries {
		if !entry.IsDir() { // such as the .DS_Store that a file manager leaves
			continue
		}
		dir := filepath.Join(s.Dir, entry.Name())
		found, whole, readErr := readRecord(dir)
		if info, statErr := os.Stat(filepath.Join(dir, recordFile)); whole && statErr == nil {
			all = append(all, Unpacked{ID: entry.Name(), Bytes: found.Bytes, Used: info.ModTime()})
		} else if readErr == nil {
			_, readErr = s.Remove(entry.Name())
		}
		err = errors.Join(err, readErr)
	}
	return all, err
}

// Remove deletes an image unless it is in use, and reports whether it did.
func (s *Store) Remove(id string) (bool, error) {
	dir := filepath.Join(s.Dir, id)
	lock, err := dirs.TryFlock(dir, dirs.Exclusive)
	if lock == nil {
		return false, err
	}
	defer lock.Close()
	return true, discard(dir)
}
