package gitwt

import (
	"cmp"
	"context"
	"maps"
	"path"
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
		unwatched := e.Mode == modeGitlink || e.Mode == modeSymlink
		// A build that is up to date need not read its sources again.
		if isFile && stat.Atim.Sec != 0 || t.state.Setup.Inputs[name] || unwatched {
			read[name] = true
		}
	}
	wholly := map[string]bool{}
	for name := range entries {
		if soFar, seen := wholly[siblings(name)]; path.Dir(name) != "." { // at the top, files are read by name
			wholly[siblings(name)] = read[name] && (soFar || !seen)
		}
	}
	maps.Copy(read, wholly)
	return read, cmp.Or(err, t.refreshIndex(ctx))
}

// siblings is the pattern for the files of one kind in one directory. A setup that
// has read them all, such as migrations, would read a new one too.
func siblings(name string) string { return path.Dir(name) + "/*" + path.Ext(name) }

// SetupDependsOn reports whether setup has read or written one of these files, or is likely to read it.
func (t *Tree) SetupDependsOn(paths []string) bool {
	read, written := t.state.Setup.Inputs, t.setupChanges()
	return slices.ContainsFunc(paths, func(name string) bool { return read[name] || read[siblings(name)] || written[name] })
}

// setupChanges holds the paths that setup has written, and that are not ignored.
func (t *Tree) setupChanges() map[string]bool {
	paths := map[string]bool{}
	for _, c := range t.state.Setup.Changes {
		paths[c.Path] = true
	}
	return paths
}
