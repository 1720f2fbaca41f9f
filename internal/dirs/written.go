package dirs

import (
	"io/fs"
	"path/filepath"

	"golang.org/x/sys/unix"
)

// Moment is a time by the clock with which the kernel dates files, which lags behind the system's.
type Moment int64

// ChangedAt returns when a file was last made or changed.
func ChangedAt(path string) (Moment, error) {
	var stat unix.Stat_t
	err := unix.Lstat(path, &stat)
	return Moment(stat.Ctim.Nano()), err
}

// Written is what has been made or changed in some directories.
type Written struct {
	Bytes int64    // on the disk
	Large []string // the files of 8 MiB or more
}

// largeFileBytes is the size, in bytes, from which Written names a file.
const largeFileBytes = 8 << 20

// WrittenSince counts a file in full, however little of it has changed. What cannot be listed counts as empty.
func WrittenSince(since Moment, roots ...string) (written Written) {
	const leastBytes = 4 << 10 // an empty file takes an inode, and those run out too
	seen := map[uint64]bool{}
	for _, root := range roots {
		_ = filepath.WalkDir(root, func(path string, _ fs.DirEntry, err error) error {
			var stat unix.Stat_t
			if err != nil || unix.Lstat(path, &stat) != nil || Moment(stat.Ctim.Nano()) < since {
				return nil
			}
			bytes := max(stat.Blocks*blockBytes, leastBytes)
			if bytes >= largeFileBytes && stat.Mode&unix.S_IFMT == unix.S_IFREG {
				written.Large = append(written.Large, path)
			}
			if !seen[stat.Ino] {
				seen[stat.Ino], written.Bytes = true, written.Bytes+bytes
			}
			return nil
		})
	}
	return written
}
