package workspace

import (
	"context"
	"errors"
	"os"
	"slices"
	"time"

	"github.com/atelier-works/factory/internal/dirs"
)

// discarded ends the name of a package cache that is being deleted.
const discarded = ".old"

// holding is something that counts against sandbox.cache_size.
type holding struct {
	workspace string // empty for what a repository's trees share
	image     string // its id, for what is no repository's
	fillings  bool   // that is its submodules and LFS files, and not its package cache
	repoID    int64
	bytes     int64
	used      time.Time
}

// Trim keeps prepared trees, their waiting copies, images, package caches, submodules and LFS files within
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
	freed, evictErr := s.evict(holdings, func(_ holding, freed int64) bool { return freed < excess })
	if freed < excess {
		s.trimmed.Store(false)
	}
	return errors.Join(err, evictErr)
}

// evict deletes holdings in order, passing over those in use, until one is not due.
func (s *Spaces) evict(holdings []holding, due func(next holding, freed int64) bool) (freed int64, err error) {
	// A tree may need what its setup put in the cache, so that stays for as long as the tree does.
	needed := map[int64]bool{}
	for _, h := range holdings {
		if !due(h, freed) {
			break
		}
		var gone bool
		var removeErr error
		switch {
		case h.workspace != "":
			gone, removeErr = s.ifIdle(h.workspace, (*Space).wipeIfSealed)
		case h.image != "":
			gone, removeErr = s.Images.Remove(h.image)
		case needed[h.repoID]:
		case h.fillings:
			gone, removeErr = s.removeFillings(h.repoID)
		default:
			gone, removeErr = s.removeCache(h.repoID)
		}
		if err = errors.Join(err, removeErr); gone {
			freed += h.bytes
		} else {
			needed[h.repoID] = true
		}
	}
	return freed, err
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
	repos, err := s.repositoriesOnDisk()
	for _, id := range repos {
		used := lastUse[id]
		if info, err := os.Stat(s.cacheOf(id)); err == nil {
			used = slices.MaxFunc([]time.Time{info.ModTime(), used}, time.Time.Compare)
			all = append(all, holding{repoID: id, bytes: dirs.Measure(s.cacheOf(id)).Bytes, used: used})
		}
		if bytes := dirs.Measure(s.Git.Mirror(id).FillingDirs()...).Bytes; bytes > 0 {
			all = append(all, holding{repoID: id, fillings: true, bytes: bytes, used: used})
		}
	}
	images, imagesErr := s.Images.List()
	for _, image := range images {
		all = append(all, holding{image: image.ID, bytes: image.Bytes, used: image.Used})
	}
	slices.SortStableFunc(all, func(a, b holding) int { return a.used.Compare(b.used) })
	return all, errors.Join(err, imagesErr)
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
	idle, err := s.ifRepositoryIdle(repoID, func() error { return os.Rename(cache, cache+discarded) })
	if !idle || err != nil && !errors.Is(err, os.ErrNotExist) {
		return false, err
	}
	return true, dirs.Remove(cache + discarded)
}

// removeFillings does the same for a repository's submodules and LFS files.
func (s *Spaces) removeFillings(repoID int64) (bool, error) {
	mirror, detached := s.Git.Mirror(repoID), ""
	_, err := s.ifRepositoryIdle(repoID, func() error {
		lends, err := mirror.LendsSubmodules() // as to a tree that waits for its next round
		if err == nil && !lends {
			detached, err = mirror.DetachFillings()
		}
		return err
	})
	if detached == "" {
		return false, err
	}
	return err == nil, errors.Join(err, dirs.Remove(detached))
}

// ifRepositoryIdle keeps every workspace from being entered meanwhile. It is for moving
// things aside: deleting takes a while, and a command must not find half a cache.
func (s *Spaces) ifRepositoryIdle(repoID int64, do func() error) (bool, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, tenant := range s.busy {
		if tenant.repoID == repoID {
			return false, nil
		}
	}
	return true, do()
}
