package gitwt

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

const (
	refusedDir = "refused" // in a mirror: a file for each commit to forget, with the ids of its large files
	largeBlob  = 32 << 20
)

// Refuse notes that a commit will never be stored or pushed, so that Forget can delete it early.
// It notes only a commit that adds large files to base, since the others can wait for Prune.
func (m *Mirror) Refuse(ctx context.Context, base, sha string) error {
	blobs, err := m.ChangedBlobs(ctx, base, sha)
	var large []string
	for _, blob := range blobs {
		if blob.Size > largeBlob {
			large = append(large, blob.ID)
		}
	}
	if err != nil || len(large) == 0 {
		return err
	}
	return fileError("note a refused commit", m.writeNote(refusedDir, sha, strings.Join(large, "\n")))
}

// Refused lists the commits that Refuse has noted.
func (m *Mirror) Refused() (shas []string) {
	notes, _ := os.ReadDir(filepath.Join(m.dir, refusedDir)) // most mirrors have none
	for _, note := range notes {
		shas = append(shas, note.Name())
	}
	return shas
}

// TreesAt names the trees whose head is one of some commits.
func (s *Store) TreesAt(shas []string) ([]string, error) {
	trees, err := s.Trees()
	return slices.DeleteFunc(trees, func(name string) bool {
		state, err := readState(s.TreeDir(name))
		return err != nil || !slices.Contains(shas, state.Head)
	}), err
}

// Forget deletes refused commits and their large files at once, unless a branch, a tree or another commit in use holds them.
func (m *Mirror) Forget(ctx context.Context, refused []string) error {
	return m.locked(ctx, func() error {
		doomed := slices.Clone(refused)
		for _, sha := range refused {
			large, _ := os.ReadFile(filepath.Join(m.dir, refusedDir, sha)) // what is missed here, Prune takes in time
			doomed = append(doomed, strings.Fields(string(large))...)
		}
		used, err := m.usedSince(time.Time{})
		if err == nil {
			err = m.pin(ctx, slices.DeleteFunc(used, func(id string) bool { return slices.Contains(refused, id) }))
		}
		if err != nil {
			return err
		}
		// Letting git delete all that it lists would take what a setup is writing just now.
		unreachable, err := m.git(ctx, "prune", "--dry-run", "--expire=now")
		if err != nil {
			return err
		}
		for line := range strings.Lines(string(unreachable)) {
			if id, _, _ := strings.Cut(line, " "); slices.Contains(doomed, id) {
				err = errors.Join(err, os.Remove(filepath.Join(m.objects(), id[:2], id[2:])))
			}
		}
		for _, sha := range refused {
			err = errors.Join(err, os.RemoveAll(filepath.Join(m.dir, keptDir, sha)), os.RemoveAll(filepath.Join(m.dir, refusedDir, sha)))
		}
		return fileError("forget refused commits", err)
	})
}
