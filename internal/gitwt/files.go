package gitwt

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

// removeAll also removes read-only directories, such as Go's module cache.
func removeAll(path string) error {
	if os.RemoveAll(path) == nil {
		return nil
	}
	unlock(path)
	return os.RemoveAll(path)
}

// unlock gives the owner back the rights that git needs to everything in dir.
func unlock(dir string) {
	_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.Type()&fs.ModeSymlink != 0 {
			return nil
		}
		needed := fs.FileMode(0o400)
		if entry.IsDir() {
			needed = 0o700
		}
		if info, err := entry.Info(); err == nil && info.Mode()&needed != needed {
			_ = os.Chmod(path, info.Mode()|needed)
		}
		return nil
	})
}

// replaceFile writes a file so that readers see the old content or the new.
func replaceFile(path string, content []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	draft := path + ".lock" // a name that git never takes for a ref
	if err := os.WriteFile(draft, content, 0o644); err != nil {
		return err
	}
	return os.Rename(draft, path)
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return !errors.Is(err, fs.ErrNotExist)
}
