package sandbox

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

func certificateVariables() []string {
	return []string{
		"SSL_CERT_FILE", "SSL_CERT_DIR", "NODE_EXTRA_CA_CERTS", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE",
		"GIT_SSL_CAINFO", "PIP_CERT", "CARGO_HTTP_CAINFO", "NIX_SSL_CERT_FILE",
	}
}

func certificatePaths() []string {
	var paths []string
	for _, name := range certificateVariables() {
		paths = append(paths, filepath.SplitList(os.Getenv(name))...)
	}
	return slices.DeleteFunc(paths, func(path string) bool { return !filepath.IsAbs(path) })
}

// inheritedEnv is all that a run gets of the daemon's environment, beside the
// roots of its toolchains.
func inheritedEnv() []string {
	path := strings.Join(searchPath(), ":")
	if path == "" {
		path = "/usr/local/bin:/usr/bin:/bin"
	}
	names := slices.Concat(certificateVariables(), hostVariables(), registryVariables(), []string{"TZ"})
	return append([]string{"PATH=" + path, "LANG=C.UTF-8"}, inherit(names...)...)
}

// hostVariables name the host's locale, its user and its toolchains' versions, which an image need not have.
func hostVariables() []string {
	return []string{"LANG", "LC_ALL", "USER", "LOGNAME", "GOTOOLCHAIN", "RUSTUP_TOOLCHAIN", "PYENV_VERSION", "RBENV_VERSION", "NODENV_VERSION"}
}

func registryVariables() []string {
	return []string{
		"GOPROXY", "GOSUMDB", "GONOSUMDB", "GONOPROXY", "GOPRIVATE",
		"NPM_CONFIG_REGISTRY", "npm_config_registry", "YARN_REGISTRY", "COREPACK_NPM_REGISTRY",
		"PIP_INDEX_URL", "PIP_EXTRA_INDEX_URL", "PIP_TRUSTED_HOST", "UV_INDEX_URL", "UV_DEFAULT_INDEX",
	}
}

// inheritedProxyEnv serves the modes in which a run shares the daemon's network.
func inheritedProxyEnv() []string {
	// A proxy cannot reach what the daemon serves to a run on loopback, such as the model.
	direct := strings.TrimPrefix(cmp.Or(os.Getenv("NO_PROXY"), os.Getenv("no_proxy"))+",127.0.0.1", ",")
	if strings.HasPrefix(direct, "*,") {
		direct = "*"
	}
	return append(inherit("HTTP_PROXY", "http_proxy", "HTTPS_PROXY", "https_proxy"), "NO_PROXY="+direct, "no_proxy="+direct)
}

// inherit leaves out a value that may hold a login or a token in a URL.
func inherit(names ...string) []string {
	var env []string
	for _, name := range names {
		if value := os.Getenv(name); value != "" && !strings.ContainsAny(value, "@?") {
			env = append(env, name+"="+value)
		}
	}
	return env
}

// runEnv points tools at the places that a run can write.
func runEnv(base []string, spec Spec, tmp string) []string {
	env := []string{
		"HOME=" + spec.Home, "PWD=" + spec.Dir, "SHELL=" + shellPath(spec.Image),
		"TMPDIR=" + tmp, "CLAUDE_CODE_TMPDIR=" + tmp,
		// What setup installs for the user comes last, so that it shadows nothing.
		"PATH=" + lookupEnv(base, "PATH") + ":" + spec.Home + "/.local/bin:" + spec.Home + "/go/bin",
		"GOFLAGS=-modcacherw", // so that the cache can be deleted
		// An environment belongs to one tree, and Poetry would put it in the cache.
		"POETRY_VIRTUALENVS_PATH=" + filepath.Join(spec.Home, ".virtualenvs"),
	}
	for name, dir := range map[string]string{
		"XDG_CACHE_HOME": "xdg", "GOCACHE": "go-build", "GOMODCACHE": "go-mod",
		"npm_config_cache": "npm", "pnpm_config_store_dir": "xdg/" + pnpmStore, "COREPACK_HOME": "corepack",
		"YARN_GLOBAL_FOLDER": "yarn", "BUN_INSTALL_CACHE_DIR": "bun", "MAVEN_USER_HOME": "maven",
		"PIP_CACHE_DIR": "pip", "UV_CACHE_DIR": "uv", "CARGO_HOME": "cargo",
		"GRADLE_USER_HOME": "gradle", "NUGET_PACKAGES": "nuget", "COMPOSER_CACHE_DIR": "composer",
	} {
		env = append(env, name+"="+filepath.Join(spec.Cache, dir))
	}
	return env
}

// mergeEnv gives each name its last value.
func mergeEnv(lists ...[]string) ([]string, error) {
	merged := map[string]string{}
	for _, pair := range slices.Concat(lists...) {
		name, _, ok := strings.Cut(pair, "=")
		if !ok || name == "" {
			return nil, fmt.Errorf("an entry of the environment lacks a name or %q: write NAME=value", "=")
		}
		if strings.ContainsRune(pair, 0) {
			return nil, fmt.Errorf("the variable %q holds a NUL byte: remove it", name)
		}
		merged[name] = pair
	}
	return slices.Sorted(maps.Values(merged)), nil
}

func lookupEnv(env []string, name string) string {
	for _, pair := range env {
		if value, ok := strings.CutPrefix(pair, name+"="); ok {
			return value
		}
	}
	return ""
}

func namesIn(env []string) (names []string) {
	for _, pair := range env {
		name, _, _ := strings.Cut(pair, "=")
		names = append(names, name)
	}
	return names
}

func without(env, names []string) []string {
	return slices.DeleteFunc(slices.Clone(env), func(pair string) bool {
		name, _, _ := strings.Cut(pair, "=")
		return slices.Contains(names, name)
	})
}
