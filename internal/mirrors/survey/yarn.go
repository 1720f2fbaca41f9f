package survey

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/atelier-works/factory/internal/mirrors"
)

type yarnRegistry struct {
	Server string `yaml:"npmRegistryServer"`
	Token  string `yaml:"npmAuthToken"`
	Login  string `yaml:"npmAuthIdent"`
}

type yarnFile struct {
	Default    yarnRegistry            `yaml:",inline"`
	Scopes     map[string]yarnRegistry `yaml:"npmScopes"`
	Registries map[string]yarnRegistry `yaml:"npmRegistries"`
}

func (s *search) yarn() {
	path := s.under("HOME", "", ".yarnrc.yml")
	var file yarnFile
	s.read(mirrors.NPM, path, "YAML", func(text []byte) error { return yaml.Unmarshal(text, &file) })
	add := func(registry yarnRegistry, scope string) {
		s.add(candidate{
			kind: mirrors.NPM, source: path, address: registry.Server, credential: file.credential(registry), keepPublic: scope != "", scope: scope,
		})
	}
	add(file.Default, "")
	for _, scope := range slices.Sorted(maps.Keys(file.Scopes)) {
		add(file.Scopes[scope], "@"+scope)
	}
	s.yarnClassic()
}

// credential is the one beside a registry's address, or else the one that is listed under it.
func (f yarnFile) credential(registry yarnRegistry) string {
	place := func(address string) string {
		_, rest, _ := strings.Cut(address, "//")
		return strings.TrimRight(rest, "/")
	}
	credential := cmp.Or(registry.Token, registry.Login)
	for _, address := range slices.Sorted(maps.Keys(f.Registries)) {
		if listed := f.Registries[address]; place(address) == place(registry.Server) {
			credential = cmp.Or(credential, listed.Token, listed.Login)
		}
	}
	return credential
}

// yarnClassic reads the file of Yarn 1, which takes its credentials from npm's.
func (s *search) yarnClassic() {
	path := s.under("HOME", "", ".yarnrc")
	s.read(mirrors.NPM, path, "text", func(text []byte) error {
		for line := range strings.Lines(string(text)) {
			if words := strings.Fields(strings.ReplaceAll(line, `"`, "")); len(words) >= 2 && namesRegistry(words[0]) {
				s.npmRegistry(path, words[0], words[1])
			}
		}
		return nil
	})
}
