package sandbox

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	securejoin "github.com/cyphar/filepath-securejoin"

	"github.com/atelier-works/factory/internal/mirrors"
)

// Image is an unpacked container image, which takes the place of the host's system directories and toolchains.
type Image struct {
	Root string
	// Env is its ENV. Little more than PATH reaches a run by itself: see Sandbox.ImageEnv.
	Env []string
}

var errNoImages = errors.New("only bubblewrap can run a command in an image")

// RunsImages reports whether Spec.Image works here.
func (s *Sandbox) RunsImages() bool { return s.mode == Bubblewrap }

// system is what a run gets from the host, or from its image instead.
type system struct {
	view  view
	env   []string
	tools toolchains
}

func (s *Sandbox) systemOf(image *Image) (system, error) {
	switch {
	case image == nil:
		return system{s.view, s.env, s.tools}, nil
	case !s.RunsImages():
		return system{}, errNoImages
	}
	ofTheHost := slices.Concat(namesIn(s.tools.env), certificateVariables(), []string{
		"PATH", "LANG", "LC_ALL", "USER", "LOGNAME", "GOTOOLCHAIN", "RUSTUP_TOOLCHAIN", "PYENV_VERSION", "RBENV_VERSION", "NODENV_VERSION",
	})
	env := append(without(s.env, ofTheHost), "PATH="+image.searchPath(), "LANG=C.UTF-8")
	return system{s.besideImage, env, toolchains{env: image.Env}}, nil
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

func (i *Image) searchPath() string {
	return cmp.Or(lookupEnv(i.Env, "PATH"), "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin")
}

// Bash returns where the image has bash, or "".
func (i *Image) Bash() string {
	for _, dir := range append([]string{"/bin"}, filepath.SplitList(i.searchPath())...) {
		if program := path.Join(dir, "bash"); path.IsAbs(dir) && i.hasFile(program) {
			return program
		}
	}
	return ""
}

// onHost returns where a path of the image is on the host. It follows links as they would be followed inside.
func (i *Image) onHost(name string) (string, error) { return securejoin.SecureJoin(i.Root, name) }

func (i *Image) hasFile(name string) bool {
	var info fs.FileInfo
	found, err := i.onHost(name)
	if err == nil {
		info, err = os.Lstat(found)
	}
	return err == nil && info.Mode().IsRegular() && info.Size() > 0
}
