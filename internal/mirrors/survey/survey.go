// Package survey finds the mirrors that the operator's own package managers use. A run gets
// none of their files, so factory has to be told of them. Nothing that it returns holds a credential.
//
// It reads the environment and the user's files. Those of the whole system, under /etc, are visible to a run.
package survey

import (
	"cmp"
	"errors"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	"gopkg.in/ini.v1"

	"github.com/atelier-works/factory/internal/mirrors"
)

// Setting is one registry that a package manager is told to use.
type Setting struct {
	Kind   mirrors.Kind
	Source string // a file or a variable
	URL    string // without a login, a query or a final slash
	// TokenEnv is empty if no credential was seen. It is the variable that the setting names, or else a new one.
	TokenEnv string
	// KeepPublic is for a registry that is used beside the public one.
	KeepPublic bool
	// Scopes are those of npm that come from it, such as @acme.
	Scopes []string
	// Problem, if set, says why it cannot be taken over, and URL is empty.
	Problem string
}

// Find lists the settings. Of those for one kind, the ones that replace the public registry come first.
func Find(getenv func(string) string) []Setting {
	s := &search{getenv: getenv}
	for _, look := range []func(){s.npm, s.yarn, s.goProxy, s.pip, s.uv, s.maven, s.cargo} {
		look()
	}
	var first, rest []Setting
	for _, setting := range s.found {
		if setting.KeepPublic {
			rest = append(rest, setting)
		} else {
			first = append(first, setting)
		}
	}
	return append(first, rest...)
}

type search struct {
	getenv func(string) string
	npmrc  []*ini.Key
	found  []Setting
}

// candidate is a setting as it was written.
type candidate struct {
	kind            mirrors.Kind
	source, address string
	credential      string // as written, or anything at all if there is one elsewhere
	keepPublic      bool
	scope           string // of npm, such as @acme
}

var (
	variable = regexp.MustCompile(`^\$\{(?:env\.)?([A-Za-z_]\w*)\??\}$`)
	login    = regexp.MustCompile(`://[^/]*@`)
	// Some hosted registries put the token into the path.
	hexToken   = regexp.MustCompile(`^[0-9a-f]{32,}$`)
	mixedToken = regexp.MustCompile(`^[\w=-]{16,}$`)
)

func isPublic(host string) bool {
	return slices.Contains([]string{
		"registry.npmjs.org", "registry.npmjs.com", "registry.yarnpkg.com", "npm.jsr.io", "proxy.golang.org", "pypi.org", "pypi.python.org",
		"repo.maven.apache.org", "repo1.maven.org", "index.crates.io",
	}, host)
}

func looksLikeToken(segment string) bool {
	return hexToken.MatchString(segment) ||
		mixedToken.MatchString(segment) && segment != strings.ToLower(segment) && strings.ContainsAny(segment, "0123456789")
}

func (s *search) add(c candidate) {
	written := strings.TrimSpace(c.address)
	if written == "" {
		return
	}
	text := login.ReplaceAllString(written, "://")
	address, err := url.Parse(text)
	privateScope := c.kind == mirrors.NPM && c.keepPublic && c.credential != ""
	switch {
	case err != nil || address.Scheme != "http" && address.Scheme != "https" || address.Hostname() == "" || strings.ContainsAny(text, "@$#"):
		s.problem(c.kind, c.source, "names a registry by something other than a plain web address")
		return
	case isPublic(strings.ToLower(address.Hostname())) && !privateScope:
		return
	case address.RawQuery != "" || slices.ContainsFunc(strings.Split(address.Path, "/"), looksLikeToken):
		s.problem(c.kind, c.source, "names a registry at "+address.Host+" by a URL that seems to hold a token")
		return
	}
	found := Setting{Kind: c.kind, Source: c.source, KeepPublic: c.keepPublic}
	if named := variable.FindStringSubmatch(c.credential); named != nil {
		found.TokenEnv = named[1]
	} else if c.credential != "" || text != written {
		found.TokenEnv = strings.ToUpper(string(c.kind)) + "_MIRROR_TOKEN"
	}
	found.URL = strings.TrimRight(address.Scheme+"://"+strings.ToLower(address.Host)+address.EscapedPath(), "/")
	at := slices.IndexFunc(s.found, func(known Setting) bool { return known.Kind == c.kind && known.URL == found.URL })
	if at < 0 {
		at, s.found = len(s.found), append(s.found, found)
	}
	known := &s.found[at]
	known.TokenEnv, known.KeepPublic = cmp.Or(known.TokenEnv, found.TokenEnv), known.KeepPublic && found.KeepPublic
	if c.scope != "" && !slices.Contains(known.Scopes, c.scope) {
		known.Scopes = append(known.Scopes, c.scope)
	}
}

func (s *search) problem(kind mirrors.Kind, source, what string) {
	s.found = append(s.found, Setting{Kind: kind, Source: source, Problem: what})
}

// path is the value of a variable, or else a file under the home. It is empty if there is neither.
func (s *search) path(name, underHome string) string {
	if set, home := s.getenv(name), s.getenv("HOME"); set != "" || home == "" {
		return set
	}
	return filepath.Join(s.getenv("HOME"), underHome)
}

// under is a file in a directory that path finds.
func (s *search) under(name, underHome, file string) string {
	if dir := s.path(name, underHome); dir != "" {
		return filepath.Join(dir, file)
	}
	return ""
}

// read hands a file's text to parse, as UTF-8 without a byte order mark. It never repeats
// a parser's error, which may quote a credential.
func (s *search) read(kind mirrors.Kind, path, format string, parse func(text []byte) error) {
	const most = 1 << 20
	info, err := os.Stat(path)
	if path == "" || errors.Is(err, fs.ErrNotExist) || err == nil && !info.Mode().IsRegular() {
		return
	}
	var text []byte
	if err == nil && info.Size() > most {
		s.problem(kind, path, "is larger than 1 MiB, and was not read")
		return
	} else if err == nil {
		text, err = os.ReadFile(path)
	}
	if err != nil {
		s.problem(kind, path, "cannot be read by this user")
		return
	}
	if text, _, err = transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), text); err != nil || parse(text) != nil {
		s.problem(kind, path, "is not valid "+format+", and was not read")
	}
}

// readINI returns a file's settings, or none.
func (s *search) readINI(kind mirrors.Kind, path string, options ini.LoadOptions) *ini.File {
	file := ini.Empty()
	options.SkipUnrecognizableLines, options.IgnoreContinuation = true, true
	s.read(kind, path, "INI", func(text []byte) error {
		parsed, err := ini.LoadSources(options, text)
		file = cmp.Or(parsed, file)
		return err
	})
	return file
}
