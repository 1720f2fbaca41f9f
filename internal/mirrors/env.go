package mirrors

import (
	"fmt"
	"io"
	"os"
	"regexp"
	"strings"
	"syscall"
)

// Placeholder is what a run finds in a token's variable. A repository's own settings often name that
// variable, and some tools stop if it is not set.
const Placeholder = "added-by-factory"

const publicIndex = "https://pypi.org/simple"

// Env points the package managers of a run in dir at the mirrors. Cargo and Gradle need nothing,
// since their public registries' names lead there, and Maven reads only files.
func Env(all []Mirror, dir string) (env []string) {
	set := func(value string, names ...string) {
		for _, name := range names {
			env = append(env, name+"="+value)
		}
	}
	for _, m := range all {
		address, plain := m.URL.String(), m.URL.Scheme == "http"
		if m.TokenEnv != "" {
			set(Placeholder, m.TokenEnv)
		}
		switch {
		case plain && m.Kind == NPM:
			set(m.URL.Hostname(), "YARN_UNSAFE_HTTP_WHITELIST")
		case plain && m.Kind == PyPI:
			set(m.URL.Host, "PIP_TRUSTED_HOST")
		}
		switch {
		case m.Kind == Go && m.KeepPublic:
			set(goAlias+",https://proxy.golang.org,direct", "GOPROXY")
		case m.Kind == Go:
			set(goAlias, "GOPROXY")
		case m.KeepPublic:
		case m.Kind == NPM:
			set(address+"/", "npm_config_registry", "NPM_CONFIG_REGISTRY", "pnpm_config_registry")
			set(address, "YARN_NPM_REGISTRY_SERVER", "COREPACK_NPM_REGISTRY")
		case m.Kind == PyPI:
			set(address, "PIP_INDEX_URL")
			set(uvIndex(dir, address), "UV_DEFAULT_INDEX")
		}
	}
	return env
}

// ScopeSettings is an npmrc that leads the mirror's scopes to it. Their names do not fit in a shell's variables.
func (m Mirror) ScopeSettings() (npmrc []byte) {
	for _, scope := range m.Scopes {
		npmrc = fmt.Appendf(npmrc, "%s:registry=%s/\n", scope, m.URL)
	}
	return npmrc
}

var uvSource = regexp.MustCompile(`source = \{ registry = "([^"]+)"`)

// uvIndex is the mirror, unless uv.lock was made with PyPI. For any other index than its own,
// even one that differs by a slash, uv takes a lockfile to be out of date.
func uvIndex(dir, mirror string) string {
	const enough = 1 << 20
	root, err := os.OpenRoot(dir)
	if err != nil {
		return mirror
	}
	defer root.Close()
	lock, err := root.OpenFile("uv.lock", os.O_RDONLY|syscall.O_NONBLOCK, 0) // a run may have left a FIFO
	if err != nil {
		return mirror
	}
	defer lock.Close()
	if info, err := lock.Stat(); err != nil || !info.Mode().IsRegular() {
		return mirror
	}
	start, _ := io.ReadAll(io.LimitReader(lock, enough)) // uv itself reports a file that cannot be read
	for _, source := range uvSource.FindAllStringSubmatch(string(start), -1) {
		if index := strings.TrimSuffix(source[1], "/"); index == mirror || index == publicIndex {
			return source[1]
		}
	}
	return mirror
}
