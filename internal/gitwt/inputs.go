package gitwt

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"

	"golang.org/x/sys/unix"
)

// WatchReads has the next MarkSetUp note which of the head's files were read meanwhile. It sets
// their time of access far back, which a read undoes unless the file system is mounted noatime.
func (t *Tree) WatchReads(ctx context.Context) error {
	entries, err := t.mirror.entries(ctx, t.state.Content)
	for name, e := range entries {
		var stat unix.Stat_t
		if file := filepath.Join(t.Dir(), name); e.isBlob() && t.kindOf(name).IsRegular() && unix.Lstat(file, &stat) == nil {
			_ = unix.UtimesNano(file, []unix.Timespec{{}, stat.Mtim}) // one that stays as it is counts as read
		}
	}
	return err
}

// readSinceWatched returns the files that were read, with those that were known to be.
func (t *Tree) readSinceWatched(ctx context.Context) (map[string]bool, error) {
	entries, err := t.mirror.entries(ctx, t.state.Content)
	read := map[string]bool{}
	for name, e := range entries {
		var stat unix.Stat_t
		isFile := unix.Lstat(filepath.Join(t.Dir(), name), &stat) == nil && stat.Mode&unix.S_IFMT == unix.S_IFREG
		// A build that is up to date need not read its sources again.
		if isFile && stat.Atim.Sec != 0 || t.state.Setup.Inputs[name] || e.Mode == modeGitlink {
			read[name] = true
		}
	}
	return read, cmp.Or(err, t.refreshIndex(ctx))
}

// SetupDependsOn reports whether setup has read or written one of these files.
func (t *Tree) SetupDependsOn(paths []string) bool {
	written := t.setupChanges()
	return slices.ContainsFunc(paths, func(name string) bool { return t.state.Setup.Inputs[name] || written[name] })
}

// setupChanges holds the paths that setup has written, and that are not ignored.
func (t *Tree) setupChanges() map[string]bool {
	paths := map[string]bool{}
	for _, c := range t.state.Setup.Changes {
		paths[c.Path] = true
	}
	return paths
}
