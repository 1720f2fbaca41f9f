package dirs

import (
	"bytes"
	"errors"
	"fmt"
	"hash/fnv"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/sys/unix"
)

// blockBytes is the unit in which the kernel counts a file's blocks.
const blockBytes = 512

// Contents sums up what some directories hold.
type Contents struct {
	Bytes int64 `json:"bytes"` // on the disk
	// Stamp changes when a file in them is added, removed or written.
	Stamp uint64 `json:"stamp"`
}

// Measure reads no file. What is absent or cannot be listed counts as empty.
func Measure(roots ...string) Contents {
	var bytes int64
	stamp := fnv.New64a()
	for _, root := range roots {
		_ = filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
			var stat unix.Stat_t
			if err != nil || unix.Lstat(path, &stat) != nil {
				return nil
			}
			bytes += stat.Blocks * blockBytes
			fmt.Fprint(stamp, path[len(root):])
			if !entry.IsDir() {
				fmt.Fprint(stamp, stat.Size, stat.Ctim.Nano())
			}
			return nil
		})
	}
	return Contents{Bytes: bytes, Stamp: stamp.Sum64()}
}

// Mention reports whether text occurs in a file under the roots, or in the target of a link.
func Mention(text string, roots ...string) (bool, error) {
	found, buffer := false, make([]byte, 256<<10)
	for _, root := range roots {
		err := filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
			switch {
			case err != nil:
			case entry.Type().IsRegular():
				found, err = fileHolds(path, []byte(text), buffer)
			case entry.Type() == fs.ModeSymlink:
				var target string
				target, err = os.Readlink(path)
				found = strings.Contains(target, text)
			}
			if found {
				return fs.SkipAll
			}
			return err
		})
		if found || err != nil {
			return found, err
		}
	}
	return false, nil
}

func fileHolds(path string, text, buffer []byte) (bool, error) {
	file, err := os.Open(path)
	if err != nil {
		return false, err
	}
	defer file.Close()
	for offset := int64(0); ; offset += int64(len(buffer) - len(text)) { // pieces overlap, so that none splits the text
		n, err := file.ReadAt(buffer, offset)
		switch {
		case bytes.Contains(buffer[:n], text):
			return true, nil
		case errors.Is(err, io.EOF):
			return false, nil
		case err != nil:
			return false, err
		}
	}
}
