package inspect

import (
	"iter"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// Matches reports whether one of the globs covers a path. As in .gitignore, one
// without a slash matches at any depth and a directory covers its content. Case
// is ignored, and an invalid glob matches nothing.
func Matches(globs []string, path string) bool {
	var parsed []string
	for _, written := range globs {
		if glob, valid := parseGlob(written); valid {
			parsed = append(parsed, glob)
		}
	}
	for candidate := range fromTop(strings.ToLower(path)) {
		if matchesAny(parsed, candidate) {
			return true
		}
	}
	return false
}

// parseGlob turns a glob as people write it into one for a whole path in lower case.
func parseGlob(written string) (glob string, valid bool) {
	glob = strings.TrimSuffix(strings.ToLower(written), "/")
	if !strings.Contains(glob, "/") {
		glob = "**/" + glob
	}
	glob = strings.TrimPrefix(strings.TrimPrefix(glob, "./"), "/")
	return glob, doublestar.ValidatePattern(glob)
}

// matchesAny takes valid globs, and matches them as they are against the whole name.
func matchesAny(globs []string, name string) bool {
	return slices.ContainsFunc(globs, func(glob string) bool { return doublestar.MatchUnvalidated(glob, name) })
}

// fromTop yields the directories that hold a path, outermost first, and then the path.
func fromTop(path string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for i := range len(path) {
			if path[i] == '/' && !yield(path[:i]) {
				return
			}
		}
		yield(path)
	}
}
