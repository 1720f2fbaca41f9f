package githubtest

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/getkin/kin-openapi/openapi3"

	"github.com/atelier-works/factory/internal/sim/github"
)

// cacheDir is read before a test can change HOME.
var cacheDir, _ = os.UserCacheDir()

// loadDescription loads the part of the description that the simulator serves.
// Cutting it out of 13 MB takes seconds under the race detector, so the part is
// kept in the user's cache directory.
func loadDescription(path string) (*openapi3.T, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	key := sha256.Sum256(fmt.Append(nil, path, info.Size(), info.ModTime().Unix(), github.Routes(), "with examples"))
	cached := filepath.Join(cmp.Or(cacheDir, os.TempDir()), "factory-tests", fmt.Sprintf("openapi-%x.json", key[:8]))
	part, err := os.ReadFile(cached)
	if err != nil {
		if part, err = cutDescription(path, github.Routes()); err != nil {
			return nil, err
		}
		_ = writeAtomically(cached, part) // without a cache, loading is only slower
	}
	return openapi3.NewLoader().LoadFromData(part)
}

// sections is the shape of both paths and components: two levels of names.
type sections map[string]map[string]json.RawMessage

func (s sections) set(section, name string, value json.RawMessage) {
	if s[section] == nil {
		s[section] = map[string]json.RawMessage{}
	}
	s[section][name] = value
}

type description struct {
	OpenAPI    string          `json:"openapi"`
	Info       json.RawMessage `json:"info"`
	Paths      sections        `json:"paths"`
	Components sections        `json:"components"`
}

var reference = regexp.MustCompile(`"#/components/([^/"]+)/([^/"]+)"`)

// cutDescription keeps the routes and all that they refer to.
func cutDescription(path string, routes []string) ([]byte, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	var whole description
	if err := json.Unmarshal(text, &whole); err != nil {
		return nil, err
	}
	part := description{OpenAPI: whole.OpenAPI, Info: whole.Info, Paths: sections{}, Components: sections{}}
	var keepReferenced func(json.RawMessage)
	keepReferenced = func(from json.RawMessage) {
		for _, match := range reference.FindAllStringSubmatch(string(from), -1) {
			if kind, name := match[1], match[2]; part.Components[kind][name] == nil {
				part.Components.set(kind, name, whole.Components[kind][name])
				keepReferenced(whole.Components[kind][name])
			}
		}
	}
	for _, route := range routes {
		method, path, _ := strings.Cut(route, " ")
		operation := whole.Paths[path][strings.ToLower(method)]
		if operation == nil {
			return nil, fmt.Errorf("GitHub has no route %s", route)
		}
		part.Paths.set(path, strings.ToLower(method), operation)
		keepReferenced(operation)
	}
	return json.Marshal(part)
}

// writeAtomically lets the test processes of several packages share a file.
func writeAtomically(path string, content []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	temp, err := os.CreateTemp(filepath.Dir(path), "partial-")
	if err != nil {
		return err
	}
	defer os.Remove(temp.Name())
	_, err = temp.Write(content)
	if err := errors.Join(err, temp.Close()); err != nil {
		return err
	}
	return os.Rename(temp.Name(), path)
}
