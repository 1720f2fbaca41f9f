package gitwt

import (
	"cmp"
	"context"
	"path"

	"golang.org/x/sys/unix"
)

// WatchReads has the next MarkSetUp note which of the head's files were read meanwhile. It sets
// their time of access far back, which a read undoes unless the file system is mounted noatime.
func (t *Tree) WatchReads(ctx context.Context) error {
	entries, err := t.mirror.entries(ctx, t.state.Content)
	for name, e := range entries {
		var stat unix.Stat_t
		if file := t.path(name); e.isBlob() && t.kindOf(name).IsRegular() && unix.Lstat(file, &stat) == nil {
			_ = unix.UtimesNano(file, []unix.Timespec{{}, stat.Mtim}) // if this fails, the file counts as read
		}
	}
	return err
}

// readSinceWatched returns the files that were read since WatchReads, and those that an earlier setup read.
func (t *Tree) readSinceWatched(ctx context.Context) (map[string]bool, error) {
	entries, err := t.mirror.entries(ctx, t.state.Content)
	read := map[string]bool{}
	for name, e := range entries {
		var stat unix.Stat_t
		isFile := unix.Lstat(t.path(name), &stat) == nil && stat.Mode&unix.S_IFMT == unix.S_IFREG
		unwatched := e.Mode == modeGitlink || e.Mode == modeSymlink
		// A build that is up to date need not read its sources again.
		if isFile && stat.Atim.Sec != 0 || t.state.Setup.Inputs[name] || unwatched {
			read[name] = true
		}
	}
	return read, cmp.Or(err, t.refreshIndex(ctx))
}

// Staleness says what a change does to the products of setup.
type Staleness int

// From the least work to the most.
const (
	Fresh    Staleness = iota
	Outdated           // running setup again brings them up to date
	Orphaned           // a file that they were made from is gone, which a build that goes by times does not notice
)

// SetupAfter says what the change between two commits or trees does to the products of setup.
// A changed manifest always makes them outdated. Since a manifest is read by its name, its
// having been read says nothing about the files beside it.
func (t *Tree) SetupAfter(ctx context.Context, from, to string, isManifest func(string) bool) (Staleness, error) {
	changes, err := t.mirror.changes(ctx, from, to)
	if err != nil || len(changes) == 0 {
		return Fresh, err
	}
	entries, err := t.mirror.entries(ctx, from)
	read, written, kindRead := t.state.Setup.Inputs, t.setupChanges(), map[fileKind]bool{}
	for name, e := range entries {
		// At the top, files without an extension have nothing in common.
		if kind := (fileKind{path.Dir(name), path.Ext(name)}); e.isBlob() && e.Mode != modeSymlink && !isManifest(name) && kind != (fileKind{dir: "."}) {
			kindRead[kind] = kindRead[kind] || read[name]
		}
	}
	found := Fresh
	for _, c := range changes {
		switch {
		case c.New == entry{} && read[c.Path]:
			return Orphaned, err
		case read[c.Path], written[c.Path], isManifest(c.Path), c.Old == entry{} && isLikelyRead(c.Path, kindRead):
			found = Outdated
		}
	}
	return found, err
}

// fileKind is the files of one extension in one directory.
type fileKind struct{ dir, extension string }

// isLikelyRead guesses whether setup would read a new file. Sources and migrations are found by
// a pattern, so it goes by the nearest files that have the same extension.
func isLikelyRead(name string, kindRead map[fileKind]bool) bool {
	for _, dir := range append(parents(name), ".") {
		if read, exists := kindRead[fileKind{dir, path.Ext(name)}]; exists {
			return read
		}
	}
	return false
}

// setupChanges holds the paths that setup has written, and that are not ignored.
func (t *Tree) setupChanges() map[string]bool {
	paths := map[string]bool{}
	for _, c := range t.state.Setup.Changes {
		paths[c.Path] = true
	}
	return paths
}
