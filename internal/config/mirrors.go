package config

import (
	"errors"
	"fmt"
	"reflect"
	"regexp"
	"strings"
)

// Mirrors are the company's package registries.
type Mirrors struct {
	NPM   Mirror `json:"npm,omitzero" doc:"For npm, pnpm, Yarn and Bun."`
	Go    Mirror `json:"go,omitzero" doc:"A module proxy."`
	PyPI  Mirror `json:"pypi,omitzero" doc:"An index for pip and uv. Its URL usually ends in /simple."`
	Maven Mirror `json:"maven,omitzero" doc:"For Maven and Gradle."`
	Cargo Mirror `json:"cargo,omitzero" doc:"A sparse index."`
}

// Mirror is one of the company's package registries.
type Mirror struct {
	URL        string `json:"url" format:"mirror" doc:"The address that you would give the package manager."`
	TokenEnv   string `json:"token_env" format:"variable" doc:"The variable that holds a token, or user:password."`
	KeepPublic bool   `json:"keep_public" doc:"Set it if the registry holds only your own packages, so that the public one stays in use."`

	Scopes []string `json:"scopes,omitempty" format:"scope" doc:"For npm with keep_public: the scopes that come from it, such as \"@acme\"."`
}

// ByKey returns every mirror, set or not, under its key.
func (m *Mirrors) ByKey() map[string]*Mirror {
	return map[string]*Mirror{"npm": &m.NPM, "go": &m.Go, "pypi": &m.PyPI, "maven": &m.Maven, "cargo": &m.Cargo}
}

// InUse returns the mirrors that are set, under their keys.
func (m Mirrors) InUse() map[string]Mirror {
	set := map[string]Mirror{}
	for key, mirror := range m.ByKey() {
		if !reflect.ValueOf(*mirror).IsZero() {
			set[key] = *mirror
		}
	}
	return set
}

var scopePattern = regexp.MustCompile(`^@[\w][\w.~-]*$`)

func parseMirrorURL(text string) (string, error) {
	switch {
	case strings.Contains(text, "?"): // not quoted, since a query often holds a token
		return "", errors.New("the URL has a query: remove it, and name a token's variable in token_env")
	case strings.ContainsAny(text, ",|"):
		return "", fmt.Errorf("%s is a list: write only the mirror's own URL", quote(text))
	}
	return parseURL(strings.TrimPrefix(text, "sparse+"), false)
}

func (d *decoder) checkMirrors(mirrors Mirrors) {
	for name, mirror := range mirrors.InUse() {
		switch key := "sandbox.mirrors." + name; {
		case mirror.URL == "":
			d.report(d.lines[key], key, "the mirror has no address: add the key url")
		case len(mirror.Scopes) > 0 && name != "npm":
			d.report(d.lines[key], key, "only npm has scopes: remove that key")
		}
	}
}
