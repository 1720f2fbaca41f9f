package survey

import (
	"bytes"
	"cmp"
	"encoding/xml"
	"io"
	"maps"
	"net/url"
	"os"
	"runtime"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"gopkg.in/ini.v1"

	"github.com/atelier-works/factory/internal/mirrors"
)

// elsewhere stands for a credential that is not a token's variable.
const elsewhere = "elsewhere"

func (s *search) npm() {
	path := cmp.Or(s.getenv("npm_config_userconfig"), s.path("NPM_CONFIG_USERCONFIG", ".npmrc"))
	s.npmrc = s.readINI(mirrors.NPM, path, ini.LoadOptions{KeyValueDelimiters: "="}).Section("").Keys()
	for _, name := range []string{"npm_config_registry", "NPM_CONFIG_REGISTRY", "YARN_NPM_REGISTRY_SERVER", "YARN_REGISTRY"} {
		s.npmRegistry(name, "registry", s.getenv(name))
	}
	for _, key := range s.npmrc {
		if namesRegistry(key.Name()) {
			s.npmRegistry(path, key.Name(), key.Value())
		}
	}
}

func namesRegistry(key string) bool {
	return key == "registry" || strings.HasPrefix(key, "@") && strings.HasSuffix(key, ":registry")
}

// npmRegistry adds a registry whose credential, if it has one, is in npm's file.
func (s *search) npmRegistry(source, setting, address string) {
	c := candidate{kind: mirrors.NPM, source: source, address: address}
	if scope, scoped := strings.CutSuffix(setting, ":registry"); scoped {
		c.scope, c.keepPublic = scope, true
	}
	_, place, _ := strings.Cut(strings.TrimRight(address, "/")+"/", ":")
	for _, key := range s.npmrc {
		at := strings.LastIndex(key.Name(), ":") + 1
		switch name := key.Name()[at:]; {
		case !strings.HasPrefix(strings.ToLower(place), strings.ToLower(strings.TrimSuffix(key.Name()[:at], ":"))):
		case name == "_authToken":
			c.credential = key.Value()
		case name == "_auth" || name == "_password":
			c.credential = cmp.Or(c.credential, elsewhere)
		}
	}
	s.add(c)
}

// goFile returns what `go env -w` has saved, and where.
func (s *search) goFile() (path string, settings *ini.Section) {
	path = s.under("XDG_CONFIG_HOME", ".config", "go/env")
	if runtime.GOOS == "darwin" {
		path = s.path("GOENV", "Library/Application Support/go/env")
	}
	if path = cmp.Or(s.getenv("GOENV"), path); path == "off" {
		path = ""
	}
	return path, s.readINI(mirrors.Go, path, ini.LoadOptions{KeyValueDelimiters: "=", IgnoreInlineComment: true}).Section("")
}

// GoSettings returns, as NAME=value, Go's settings that say which modules are private and how modules are checked.
func GoSettings(getenv func(string) string) (env []string) {
	_, saved := (&search{getenv: getenv}).goFile()
	for _, name := range []string{"GOPRIVATE", "GONOPROXY", "GONOSUMDB", "GOSUMDB", "GOINSECURE", "GOVCS"} {
		if value := cmp.Or(getenv(name), saved.Key(name).Value()); value != "" && !strings.Contains(value, "@") { // which may be a login
			env = append(env, name+"="+value)
		}
	}
	return env
}

func (s *search) goProxy() {
	source, saved := s.goFile()
	list := saved.Key("GOPROXY").Value()
	if set := s.getenv("GOPROXY"); set != "" {
		source, list = "GOPROXY", set
	}
	for _, address := range strings.FieldsFunc(list, func(r rune) bool { return r == ',' || r == '|' }) {
		if address = strings.TrimSpace(address); address == "direct" || address == "off" {
			return
		}
		if !strings.Contains(address, "://") {
			address = "https://" + address
		}
		s.add(candidate{
			kind: mirrors.Go, source: source, address: address, credential: s.netrc(address), keepPublic: strings.Contains(list, "proxy.golang.org"),
		})
	}
}

// netrc says whether the file from which Go, pip and uv take logins has one for an address.
func (s *search) netrc(address string) (credential string) {
	text, _ := os.ReadFile(s.path("NETRC", ".netrc")) // doctor finds a mirror that demands a token in any case
	if u, err := url.Parse(address); err == nil && slices.Contains(strings.Fields(string(text)), u.Hostname()) {
		return elsewhere
	}
	return ""
}

func (s *search) python(source, addresses string, keepPublic bool) {
	for address := range strings.FieldsSeq(addresses) {
		s.add(candidate{kind: mirrors.PyPI, source: source, address: address, credential: s.netrc(address), keepPublic: keepPublic})
	}
}

func (s *search) pip() {
	s.python("PIP_INDEX_URL", s.getenv("PIP_INDEX_URL"), false)
	s.python("PIP_EXTRA_INDEX_URL", s.getenv("PIP_EXTRA_INDEX_URL"), true)
	if s.getenv("PIP_CONFIG_FILE") == os.DevNull {
		return
	}
	for _, path := range []string{
		s.getenv("PIP_CONFIG_FILE"), s.under("XDG_CONFIG_HOME", ".config", "pip/pip.conf"),
		s.under("HOME", "", "Library/Application Support/pip/pip.conf"), s.under("HOME", "", ".pip/pip.conf"),
	} {
		file := s.readINI(mirrors.PyPI, path, ini.LoadOptions{AllowPythonMultilineValues: true, InsensitiveKeys: true, SpaceBeforeInlineComment: true})
		for _, key := range slices.Concat(file.Section("install").Keys(), file.Section("global").Keys()) {
			if name := strings.ReplaceAll(key.Name(), "_", "-"); name == "index-url" || name == "extra-index-url" {
				s.python(path, key.Value(), name != "index-url")
			}
		}
	}
}

type uvIndexes struct {
	IndexURL string   `toml:"index-url"`
	Extra    []string `toml:"extra-index-url"`
}

func (s *search) uv() {
	for _, name := range []string{"UV_DEFAULT_INDEX", "UV_INDEX_URL", "UV_INDEX", "UV_EXTRA_INDEX_URL"} {
		for entry := range strings.FieldsSeq(s.getenv(name)) {
			if label, address, named := strings.Cut(entry, "="); named && !strings.Contains(label, "/") {
				entry = address
			}
			s.python(name, entry, name == "UV_INDEX" || name == "UV_EXTRA_INDEX_URL")
		}
	}
	path := cmp.Or(s.getenv("UV_CONFIG_FILE"), s.under("XDG_CONFIG_HOME", ".config", "uv/uv.toml"))
	var file struct {
		uvIndexes
		Pip   uvIndexes
		Index []struct {
			URL     string
			Default bool
		}
	}
	s.read(mirrors.PyPI, path, "TOML", func(text []byte) error { return toml.Unmarshal(text, &file) })
	for _, index := range file.Index {
		s.python(path, index.URL, !index.Default)
	}
	for _, old := range []uvIndexes{file.uvIndexes, file.Pip} {
		s.python(path, old.IndexURL, false)
		s.python(path, strings.Join(old.Extra, " "), true)
	}
}

type mavenEntry struct {
	ID       string `xml:"id"`
	URL      string `xml:"url"`
	MirrorOf string `xml:"mirrorOf"`
	Blocked  string `xml:"blocked"`
}

func (s *search) maven() {
	path := s.under("HOME", "", ".m2/settings.xml")
	var file struct {
		Mirrors      []mavenEntry `xml:"mirrors>mirror"`
		Repositories []mavenEntry `xml:"profiles>profile>repositories>repository"`
		Servers      []mavenEntry `xml:"servers>server"`
	}
	s.read(mirrors.Maven, path, "XML", func(text []byte) error {
		decoder := xml.NewDecoder(bytes.NewReader(text))
		decoder.CharsetReader = func(_ string, r io.Reader) (io.Reader, error) { return r, nil } // it is UTF-8 by now
		return decoder.Decode(&file)
	})
	for _, entry := range slices.Concat(file.Mirrors, file.Repositories) {
		id := strings.TrimSpace(entry.ID)
		c := candidate{kind: mirrors.Maven, source: path, address: strings.ReplaceAll(entry.URL, "${env.", "${")}
		c.keepPublic = id != "central" && !slices.ContainsFunc(strings.Split(entry.MirrorOf, ","), func(of string) bool {
			return slices.Contains([]string{"*", "external:*", "central"}, strings.TrimSpace(of))
		})
		if slices.ContainsFunc(file.Servers, func(server mavenEntry) bool { return strings.TrimSpace(server.ID) == id }) {
			c.credential = elsewhere
		}
		// Where a mirror stands in for all, a repository's URL is often a made-up one.
		if covered := entry.MirrorOf == "" && len(file.Mirrors) > 0 && entry.URL == "http://"+id; !covered && strings.TrimSpace(entry.Blocked) != "true" {
			s.add(c)
		}
	}
}

type cargoFile struct {
	Source map[string]struct {
		Registry    string
		ReplaceWith string `toml:"replace-with"`
	}
	Registries map[string]struct{ Index, Token string }
}

func (s *search) cargo() {
	readTOML := func(path string) (file cargoFile) {
		s.read(mirrors.Cargo, path, "TOML", func(text []byte) error { return toml.Unmarshal(text, &file) })
		return file
	}
	for _, suffix := range []string{".toml", ""} {
		path := s.under("CARGO_HOME", ".cargo", "config"+suffix)
		file, logins := readTOML(path), readTOML(s.under("CARGO_HOME", ".cargo", "credentials"+suffix))
		indexes := map[string]string{}
		for name, source := range file.Source {
			indexes[name] = source.Registry
		}
		for name, registry := range file.Registries {
			indexes[name] = cmp.Or(indexes[name], registry.Index)
		}
		for _, name := range slices.Sorted(maps.Keys(indexes)) {
			address, sparse := strings.CutPrefix(indexes[name], "sparse+")
			c := candidate{kind: mirrors.Cargo, source: path, address: address, keepPublic: name != file.Source["crates-io"].ReplaceWith}
			if tokenEnv := "CARGO_REGISTRIES_" + strings.ToUpper(strings.ReplaceAll(name, "-", "_")) + "_TOKEN"; s.getenv(tokenEnv) != "" {
				c.credential = "${" + tokenEnv + "}"
			} else if file.Registries[name].Token+logins.Registries[name].Token != "" {
				c.credential = elsewhere
			}
			if sparse {
				s.add(c)
			} else if address != "" && name != "crates-io" {
				s.problem(mirrors.Cargo, path, "names an index in git, and factory fronts only sparse ones")
			}
		}
	}
}
