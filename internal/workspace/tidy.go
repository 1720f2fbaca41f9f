package workspace

import (
	"context"
	"errors"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/atelier-works/factory/internal/dirs"
)

// RemoveFinished removes the workspaces of items that are over, and ends what is being prepared for
// them. A stopped item keeps its own, since a retry can resume the conversation there.
func (s *Spaces) RemoveFinished(ctx context.Context) error {
	entries, err := os.ReadDir(s.Dir)
	entries = slices.DeleteFunc(entries, func(entry os.DirEntry) bool { return strings.HasPrefix(entry.Name(), preparedPrefix) })
	ids := s.Background.items()
	for _, entry := range entries {
		ids = append(ids, itemOf(entry.Name()))
	}
	if err != nil || len(ids) == 0 {
		return err
	}
	rows, err := s.DB.ItemStatuses(ctx, ids)
	if err != nil {
		return err
	}
	wanted := map[int64]bool{}
	for _, row := range rows {
		wanted[row.ID] = row.Status.Active() || row.Status.Stopped()
		if !row.Status.Active() {
			s.Background.stop(row.ID)
		}
	}
	for _, entry := range entries {
		if !wanted[itemOf(entry.Name())] {
			_, removeErr := s.ifIdle(entry.Name(), (*Space).Discard)
			err = errors.Join(err, removeErr)
		}
	}
	return err
}

// Tidy frees this host's disk of what has not been used within age: the
// workspaces of stopped items, prepared trees, and the mirrors and caches of repositories.
// It compacts the mirrors that stay. All of it is rebuilt when it is needed again.
func (s *Spaces) Tidy(ctx context.Context, age time.Duration) error {
	names, err := s.workspaceNames()
	for _, name := range names {
		err = errors.Join(err, s.tidyWorkspace(ctx, name, age))
	}
	holdings, holdingsErr := s.holdings()
	// Submodules and LFS files have no date of their own, and Prune sees to them.
	holdings = slices.DeleteFunc(holdings, func(h holding) bool { return h.fillings })
	_, evictErr := s.evict(holdings, func(h holding, _ int64) bool { return time.Since(h.used) >= age })
	// Compacting would pack the refused files.
	err = errors.Join(err, holdingsErr, evictErr, s.FreeRefused(ctx))
	repos, listErr := s.repositoriesOnDisk()
	for _, id := range repos {
		err = errors.Join(err, s.tidyRepository(ctx, id, age))
	}
	return errors.Join(err, listErr)
}

// workspaceNames includes the trees whose workspace a crash has left half removed.
func (s *Spaces) workspaceNames() (names []string, err error) {
	entries, entriesErr := os.ReadDir(s.Dir)
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	trees, treesErr := s.Git.Trees()
	names = append(names, trees...)
	slices.Sort(names)
	return slices.Compact(names), errors.Join(entriesErr, treesErr)
}

func (s *Spaces) tidyWorkspace(ctx context.Context, name string, age time.Duration) error {
	_, err := s.ifIdle(name, func(space *Space) error {
		if found, ok := space.readSeal(); ok && itemOf(name) == 0 && time.Since(found.used) < age {
			return nil
		}
		if used, err := s.DB.ItemInUse(ctx, itemOf(name), age); err != nil || used {
			return err
		}
		return space.Discard()
	})
	return err
}

func (s *Spaces) repositoriesOnDisk() ([]int64, error) {
	ids, mirrorsErr := s.Git.Mirrors()
	caches, cachesErr := os.ReadDir(s.CacheDir)
	for _, cache := range caches {
		if id, err := strconv.ParseInt(strings.TrimSuffix(cache.Name(), discarded), 10, 64); err == nil {
			ids = append(ids, id)
		}
	}
	slices.Sort(ids)
	return slices.Compact(ids), errors.Join(mirrorsErr, cachesErr)
}

func (s *Spaces) tidyRepository(ctx context.Context, id int64, age time.Duration) error {
	if err := dirs.Remove(s.cacheOf(id) + discarded); err != nil {
		return err
	}
	use, err := s.DB.RepositoryUse(ctx, id, age)
	switch {
	case err != nil || use.Working: // its fetches would wait for the compacting
		return err
	case use.Recent:
		const longerThanAnyRun = 7 * 24 * time.Hour
		return s.Git.Mirror(id).Prune(ctx, max(age, longerThanAnyRun))
	}
	return s.removeRepository(ctx, id)
}

func (s *Spaces) removeRepository(ctx context.Context, id int64) error {
	if gone, err := s.removeCache(id); !gone {
		return err
	}
	return s.Git.Mirror(id).Remove(ctx)
}
