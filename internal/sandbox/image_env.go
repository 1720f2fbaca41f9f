package sandbox

import (
	"path"
	"slices"

	"github.com/atelier-works/factory/internal/mirrors"
)

// baseEnvIn is the environment that all runs have, without what describes the host's own system.
func (s *Sandbox) baseEnvIn(image *Image) []string {
	ofTheHost := slices.Concat(namesIn(s.tools.env), certificateVariables(), hostVariables(), []string{"PATH"})
	return append(without(s.env, ofTheHost), "PATH="+image.searchPath(), "LANG=C.UTF-8")
}

// ImageEnv returns the variables of a spec's image, to go first in its Env. They are left to the
// caller, since an agent gives its Env to its shell and keeps it from its own process.
// What the sandbox needs for itself, such as the home, the caches and the proxy, is left out.
func (s *Sandbox) ImageEnv(spec Spec) []string {
	if spec.Image == nil {
		return nil
	}
	image, inside := spec.Image, s.Inside(spec)
	own := runEnv([]string{"PATH=" + image.searchPath()}, inside, "/tmp")
	env := without(image.Env, slices.Concat(
		namesIn(own), namesIn(mirrors.Env(s.fronts.mirrors, spec.Dir)), proxyVariables(), certificateVariables(), optionVariables(),
		[]string{"NO_PROXY", "no_proxy", "npm_config_cafile"},
		[]string{"GOPATH", "GEM_HOME", "BUNDLE_APP_CONFIG"}, // where tools would install, in an image that cannot be written
	))
	searchPath := lookupEnv(own, "PATH")
	if gems := lookupEnv(image.Env, "GEM_HOME"); gems != "" {
		installed := path.Join(inside.Home, ".gem")
		env = append(env, "GEM_HOME="+installed, "GEM_PATH="+gems+":"+lookupEnv(image.Env, "GEM_PATH"))
		searchPath += ":" + installed + "/bin"
	}
	// An agent's shell reads the image's /etc/profile, which often resets PATH.
	return append(env, "PATH="+searchPath)
}

// optionVariables hold lists of options, to which both an image and the sandbox may add.
func optionVariables() []string { return []string{"GOFLAGS", "MAVEN_OPTS", "GRADLE_OPTS"} }

// addOptions puts the options of an image, if there is one, before those in env.
func (i *Image) addOptions(env []string) []string {
	if i == nil {
		return env
	}
	for _, name := range optionVariables() {
		if options := lookupEnv(i.Env, name); options != "" {
			env = append(env, name+"="+options+" "+lookupEnv(env, name))
		}
	}
	return env
}
