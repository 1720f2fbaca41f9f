package workspace

import (
	"context"
	"errors"
	"os"
	"slices"
	"strconv"
	"time"

	"github.com/atelier-works/factory/internal/dirs"
)

// discarded ends the name of a package cache that is being deleted.
const discarded = ".old"

// holding is something that counts against sandbox.cache_size.
type holding struct {
	workspace string // empty for a repository's package cache
	repoID    int64
	bytes     int64
	used      time.Time
}

// Trim keeps prepared trees, their waiting copies and the package caches within
// sandbox.cache_size. What was used longest ago goes first, and nothing that is in use.
func (s *Spaces) Trim(context.Context) error {
	if s.trimmed.Swap(true) {
		return nil
	}
	holdings, err := s.holdings()
	excess := -int64(s.Config().Sandbox.CacheSize)
	for _, h := range holdings {
		excess += h.bytes
	}
	// A tree may need what its setup put in the cache, so that stays for as long as the tree does.
	needed := map[int64]bool{}
	for _, h := range holdings {
		if excess <= 0 {
			return err
		}
		var gone bool
		var removeErr error
		if h.workspace != "" {
			gone, removeErr = s.ifIdle(h.workspace, (*Space).wipeIfSealed)
		} else if !needed[h.repoID] {
			gone, removeErr = s.removeCache(h.repoID)
		}
		if err = errors.Join(err, removeErr); gone {
			excess -= h.bytes
		} else {
			needed[h.repoID] = true
		}
	}
	if excess > 0 {
		s.trimmed.Store(false)
	}
	return err
}

// holdings are in the order of their last use. A cache comes after all the trees of its repository.
func (s *Spaces) holdings() ([]holding, error) {
	var all []holding
	lastUse := map[int64]time.Time{}
	for _, tree := range s.seals() {
		all = append(all, holding{workspace: tree.name, repoID: tree.RepoID, bytes: tree.Contents.Bytes, used: tree.used})
		if tree.used.After(lastUse[tree.RepoID]) {
			lastUse[tree.RepoID] = tree.used
		}
	}
	caches, err := os.ReadDir(s.CacheDir)
	for _, cache := range caches {
		id, nameErr := strconv.ParseInt(cache.Name(), 10, 64)
		if info, err := cache.Info(); err == nil && nameErr == nil {
			used := slices.MaxFunc([]time.Time{info.ModTime(), lastUse[id]}, time.Time.Compare)
			all = append(all, holding{repoID: id, bytes: dirs.Measure(s.cacheOf(id)).Bytes, used: used})
		}
	}
	slices.SortStableFunc(all, func(a, b holding) int { return a.used.Compare(b.used) })
	return all, err
}

// wipeIfSealed spares a copy that has been put to use since it was listed.
func (s *Space) wipeIfSealed() error {
	if _, ok := s.readSeal(); !ok {
		return nil
	}
	if itemOf(s.name) == 0 {
		return s.Discard()
	}
	return s.wipe()
}

// removeCache deletes a repository's package cache unless a workspace is using it, and reports whether it did.
func (s *Spaces) removeCache(repoID int64) (bool, error) {
	cache := s.cacheOf(repoID)
	if err := dirs.Remove(cache + discarded); err != nil {
		return false, err
	}
	// Deleting takes a while, and a command that starts meanwhile must not find half a cache.
	s.mu.Lock()
	for _, tenant := range s.busy {
		if tenant.repoID == repoID {
			s.mu.Unlock()
			return false, nil
		}
	}
	err := os.Rename(cache, cache+discarded)
	s.mu.Unlock()
	if err != nil && !errors.Is(err, os.ErrNotExist) {
		return false, err
	}
	return true, dirs.Remove(cache + discarded)
}
