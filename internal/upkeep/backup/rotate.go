package backup

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"
)

// datedName matches only what Rotate writes, so that a person's own files in the directory stay.
var datedName = regexp.MustCompile(`^factory-\d{8}T\d{6}Z` + regexp.QuoteMeta(extension) + `$`)

// Rotate saves a dated backup in dir, and then deletes all but the newest keep of them.
func Rotate(dir string, now time.Time, keep int, write func(io.Writer) error) (Info, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return Info{}, err
	}
	entries, err := os.ReadDir(dir) // sorted by name, and so by date
	if err != nil {
		return Info{}, err
	}
	name := "factory-" + now.UTC().Format("20060102T150405Z") + extension
	var older []string
	for _, entry := range entries {
		switch other := entry.Name(); {
		case datedName.MatchString(other) && other != name:
			older = append(older, other)
		case strings.HasPrefix(other, ".factory-") && strings.HasSuffix(other, partial): // left by a crash
			_ = os.Remove(filepath.Join(dir, other))
		}
	}
	info, err := Save(filepath.Join(dir, name), write)
	if err != nil {
		return info, err
	}
	for i, other := range slices.Backward(older) {
		if len(older)-i >= keep {
			err = errors.Join(err, os.Remove(filepath.Join(dir, other)))
		}
	}
	return info, err
}
