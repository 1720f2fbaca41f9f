package workspace

import (
	"context"
	"errors"
	"time"

	"github.com/atelier-works/factory/internal/disk"
)

// Free deletes what nothing is using until a need is met, beginning with what is cheapest to make again.
// It does without the database, which the full disk may have stopped.
func (s *Spaces) Free(ctx context.Context, need disk.Need) error {
	err := s.FreeCaches(need)
	if need.Missing() > 0 {
		err = errors.Join(err, s.freeUnused(ctx, need))
	}
	if need.Missing() > 0 && need.Dire {
		err = errors.Join(err, s.freeOneTree(need.Missing()))
	}
	return err
}

// FreeCaches is the part of Free that deletes what Trim would.
func (s *Spaces) FreeCaches(need disk.Need) error {
	holdings, err := s.holdings()
	_, evictErr := s.evict(holdings, func(h holding, _ int64) bool { return time.Since(h.used) >= need.UnusedFor && need.Missing() > 0 })
	return errors.Join(err, evictErr)
}

// freeUnused deletes the trees of stopped items, and then the mirrors that no active item needs.
func (s *Spaces) freeUnused(ctx context.Context, need disk.Need) error {
	const patience = 5 * time.Second
	asking, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	names, err := s.workspaceNames()
	for _, name := range names {
		if itemOf(name) == 0 || need.Missing() <= 0 {
			continue
		}
		used, askErr := s.DB.ItemInUse(asking, itemOf(name), need.UnusedFor)
		if askErr != nil {
			return err // what cannot be asked about stays
		}
		if !used {
			_, wipeErr := s.ifIdle(name, (*Space).wipe)
			err = errors.Join(err, wipeErr)
		}
	}
	repos, listErr := s.repositoriesOnDisk()
	for _, id := range repos {
		if use, askErr := s.DB.RepositoryUse(asking, id, need.UnusedFor); askErr == nil && !use.Recent && need.Missing() > 0 {
			err = errors.Join(err, s.removeRepository(ctx, id))
		}
	}
	return errors.Join(err, listErr)
}

// freeOneTree deletes the smallest idle tree that makes enough room, if there is one. Its item goes
// on from the work that it has stored. A disk that something else has filled costs no item its tree.
func (s *Spaces) freeOneTree(missing int64) error {
	names, err := s.workspaceNames()
	var smallest string
	var smallestBytes int64
	for _, name := range names {
		_, _ = s.ifIdle(name, func(space *Space) error {
			if bytes := space.size(); bytes >= missing && (smallest == "" || bytes < smallestBytes) {
				smallest, smallestBytes = name, bytes
			}
			return nil
		})
	}
	if smallest == "" {
		return err
	}
	_, wipeErr := s.ifIdle(smallest, (*Space).wipe)
	return errors.Join(err, wipeErr)
}

// FreeRefused deletes the large files of commits that inspection has refused, from the
// trees and the mirror of each repository that no item is working in.
func (s *Spaces) FreeRefused(ctx context.Context) error {
	repos, err := s.Git.Mirrors()
	for _, id := range repos {
		err = errors.Join(err, s.freeRefusedOf(ctx, id))
	}
	return err
}

func (s *Spaces) freeRefusedOf(ctx context.Context, repoID int64) error {
	mirror := s.Git.Mirror(repoID)
	refused := mirror.Refused()
	if len(refused) == 0 {
		return nil
	}
	if use, err := s.DB.RepositoryUse(ctx, repoID, 0); err != nil || use.Working { // the next round starts from such a commit
		return err
	}
	trees, err := s.Git.TreesAt(refused)
	for _, name := range trees {
		if idle, err := s.ifIdle(name, (*Space).wipe); !idle || err != nil {
			return err
		}
	}
	if err != nil {
		return err
	}
	return mirror.Forget(ctx, refused)
}
