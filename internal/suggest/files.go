package suggest

import (
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
)

// Files holds every path of a repository, with the text of those for which Reads is true.
type Files map[string]string

var filesToRead = regexp.MustCompile(`^(` + strings.Join([]string{
	`\.github/workflows/[^/]+\.ya?ml`, `\.devcontainer(/devcontainer)?\.json`, `(GNUm|M|m)akefile`,
	`\.tool-versions`, `(\.|\.config/)?mise\.toml`, `\.(node|python|go|ruby|java)-version`, `\.nvmrc`, `\.sdkmanrc`, `rust-toolchain(\.toml)?`,
	`package\.json`, `pnpm-lock\.yaml`, `pyproject\.toml`, `poetry\.lock`, `[^/]*requirements[^/]*\.txt`, `go\.mod`, `Cargo\.toml`,
	`pom\.xml`, `build\.gradle(\.kts)?`, `Gemfile(\.lock)?`, `[^/]+\.gemspec`, `Rakefile`,
}, "|") + `)$`)

// Reads reports whether a file's text bears on a suggestion.
func Reads(name string) bool { return filesToRead.MatchString(name) }

// text is a file as if it had been saved without a byte-order mark or carriage returns.
func (f Files) text(name string) string {
	return strings.ReplaceAll(strings.TrimPrefix(f[name], "\ufeff"), "\r\n", "\n")
}

// first returns the first of the names that is a file, or "".
func (f Files) first(names ...string) string {
	for _, name := range names {
		if _, found := f[name]; found {
			return name
		}
	}
	return ""
}

func (f Files) has(name string) bool { return f.first(name) != "" }

// matching returns, in order, the paths that fit a pattern of path.Match.
func (f Files) matching(pattern string) []string {
	names := slices.DeleteFunc(slices.Collect(maps.Keys(f)), func(name string) bool {
		fits, _ := path.Match(pattern, name) // the patterns are this package's own
		return !fits
	})
	slices.Sort(names)
	return names
}

func (f Files) count(fits *regexp.Regexp) (n int) {
	for name := range f {
		if fits.MatchString(name) {
			n++
		}
	}
	return n
}

// submatch returns what the first group of a pattern matches in a text, or "".
func submatch(pattern, text string) string {
	if match := regexp.MustCompile(pattern).FindStringSubmatch(text); match != nil {
		return match[1]
	}
	return ""
}

// mentions reports whether a list of dependencies names a package, and not just a plugin for it.
func mentions(dependencies, name string) bool {
	return regexp.MustCompile(`(?im)(^|[^\w.-])` + regexp.QuoteMeta(name) + `($|[^\w/-])`).MatchString(dependencies)
}
