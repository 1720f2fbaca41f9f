package sandbox

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
)

// resolve is filepath.EvalSymlinks that also returns the links that it followed.
func resolve(path string) (string, []link, error) {
	const maxLinks = 40
	path, err := filepath.Abs(path)
	if err != nil {
		return "", nil, err
	}
	var links []link
	reached, rest := "/", strings.Split(path, "/")
	for len(rest) > 0 {
		next := filepath.Join(reached, rest[0])
		rest = rest[1:]
		target, err := os.Readlink(next)
		switch {
		case errors.Is(err, syscall.EINVAL): // it exists and is no link
			reached = next
			continue
		case err != nil:
			return "", nil, fmt.Errorf("%s: %w", path, errors.Unwrap(err))
		case len(links) == maxLinks:
			return "", nil, fmt.Errorf("%s: %w", path, syscall.ELOOP)
		case filepath.IsAbs(target):
			reached = "/"
		}
		links = append(links, link{next, target})
		rest = append(strings.Split(target, "/"), rest...)
	}
	return reached, links, nil
}

// realPaths resolves those of paths that exist.
func realPaths(paths []string) []string {
	var found []string
	for _, path := range paths {
		if target, _, err := resolve(path); err == nil && path != "" {
			found = append(found, target)
		}
	}
	return found
}

// within reports whether path is dir or lies beneath it.
func within(path, dir string) bool {
	return path == dir || strings.HasPrefix(path, strings.TrimSuffix(dir, "/")+"/")
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
