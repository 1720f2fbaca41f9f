// Package dirs copies, measures and removes directories that untrusted commands
// have written. Nothing here follows a symbolic link.
package dirs

import (
	"io/fs"
	"os"
	"path/filepath"
)

// Remove is os.RemoveAll for what a command may have made read-only, as Go does with its module cache.
func Remove(path string) error {
	if os.RemoveAll(path) == nil {
		return nil
	}
	Unlock(path)
	return os.RemoveAll(path)
}

// Unlock gives the owner back the right to read every file in dir, and to change every directory.
func Unlock(dir string) {
	_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.Type()&fs.ModeSymlink != 0 {
			return nil
		}
		needed := fs.FileMode(0o400)
		if entry.IsDir() {
			needed = 0o700
		}
		if info, err := entry.Info(); err == nil && info.Mode()&needed != needed {
			_ = os.Chmod(path, info.Mode()|needed) // whoever needs the right reports its lack
		}
		return nil
	})
}
