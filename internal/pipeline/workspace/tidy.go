package workspace

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/atelier-works/factory/internal/sandbox"
)

// Tend removes the workspaces of items that are over. A stopped item keeps its
// own, since a retry can resume the conversation there.
func (s *Spaces) Tend(ctx context.Context) error {
	entries, err := os.ReadDir(s.Dir)
	if err != nil || len(entries) == 0 {
		return err
	}
	ids := make([]int64, len(entries))
	for i, entry := range entries {
		ids[i] = itemOf(entry.Name())
	}
	rows, err := s.DB.ItemStatuses(ctx, ids)
	if err != nil {
		return err
	}
	wanted := map[int64]bool{}
	for _, row := range rows {
		wanted[row.ID] = row.Status.Active() || row.Status.Stopped()
	}
	for i, entry := range entries {
		if wanted[ids[i]] {
			continue
		}
		if _, taken := s.take(entry.Name()); taken {
			err = errors.Join(err, s.remove(entry.Name()))
			s.leave(entry.Name())
		}
	}
	return err
}

// Tidy frees this host's disk of what has not been used within age: the
// workspaces of stopped items, and the mirrors and build caches of repositories.
// It compacts the mirrors that stay. All of it is rebuilt when it is needed again.
func (s *Spaces) Tidy(ctx context.Context, age time.Duration) error {
	names, err := s.workspaceNames()
	for _, name := range names {
		err = errors.Join(err, s.tidyWorkspace(ctx, name, age))
	}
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
	if _, taken := s.take(name); !taken {
		return nil
	}
	defer s.leave(name)
	if used, err := s.DB.ItemInUse(ctx, itemOf(name), age); err != nil || used {
		return err
	}
	return s.remove(name)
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

// discarded ends the name of a build cache that is being deleted.
const discarded = ".old"

func (s *Spaces) tidyRepository(ctx context.Context, id int64, age time.Duration) error {
	cache := filepath.Join(s.CacheDir, strconv.FormatInt(id, 10))
	if err := sandbox.RemoveAll(cache + discarded); err != nil {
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
	// Deleting takes a while, and an item that starts meanwhile must not find half a cache.
	if err := os.Rename(cache, cache+discarded); err != nil && !errors.Is(err, os.ErrNotExist) {
		return err
	}
	return errors.Join(s.Git.Mirror(id).Remove(ctx), sandbox.RemoveAll(cache+discarded))
}
