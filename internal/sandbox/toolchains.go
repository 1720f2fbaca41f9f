package sandbox

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
)

const versionsFile = ".tool-versions"

// toolchains is what the programs on the daemon's PATH need in order to work
// with another home.
type toolchains struct {
	paths       []string
	credentials []string // files under those paths that must stay hidden
	env         []string
	versions    []byte // the operator's default versions for asdf and mise
}

// manager is a tree of toolchains that is shown whole if PATH leads into it.
type manager struct {
	variable string // moves the tree, and tells the tools inside where it is
	dir      string // its usual place under the home directory
	via      string // another directory under the home that counts as leading into it
}

func managers() []manager {
	return []manager{
		{variable: "PYENV_ROOT", dir: ".pyenv"},
		{variable: "RBENV_ROOT", dir: ".rbenv"},
		{variable: "NODENV_ROOT", dir: ".nodenv"},
		{variable: "GOENV_ROOT", dir: ".goenv"},
		{variable: "NVM_DIR", dir: ".nvm"},
		{variable: "FNM_DIR", dir: ".local/share/fnm"},
		{variable: "VOLTA_HOME", dir: ".volta"},
		{variable: "RUSTUP_HOME", dir: ".rustup", via: ".cargo/bin"},
		{variable: "ASDF_DIR", dir: ".asdf"},
		{variable: "ASDF_DATA_DIR", dir: ".asdf"},
		{variable: "MISE_DATA_DIR", dir: ".local/share/mise"},
		{variable: "SDKMAN_DIR", dir: ".sdkman"},
		{variable: "DOTNET_ROOT", dir: ".dotnet"},
		{variable: "GOROOT"},
		{variable: "JAVA_HOME"},
		{dir: ".rvm"},
		{dir: ".ghcup"},
		{dir: "miniconda3"},
		{dir: "miniforge3"},
		{dir: "anaconda3"},
		{dir: ".local/pipx/venvs"},
		{dir: ".local/share/pipx/venvs"},
		{dir: ".local/share/uv/tools"},
		{dir: ".local/share/uv/python", via: ".local/share/uv/tools"},
	}
}

// credentialFiles are where package managers keep tokens, relative to the top
// of a toolchain.
func credentialFiles() []string {
	return []string{
		"credentials", "credentials.toml", ".npmrc", "etc/npmrc", "pip.conf", ".pypirc", ".netrc",
		".condarc", ".git/config", "corefx/cryptography",
	}
}

func findToolchains(home string) toolchains {
	var t toolchains
	for _, dir := range searchPath() {
		t.addBin(dir, home)
	}
	reached := append(realPaths(t.paths), t.paths...)
	leadsInto := func(dir string) bool {
		return slices.ContainsFunc(reached, func(path string) bool { return within(path, dir) })
	}
	for _, m := range managers() {
		root := os.Getenv(m.variable)
		wanted := filepath.IsAbs(root)
		if !wanted && m.dir != "" && home != "" {
			root = filepath.Join(home, m.dir)
			wanted = leadsInto(root) || m.via != "" && leadsInto(filepath.Join(home, m.via))
		}
		if wanted && exists(root) {
			t.addManager(m, root)
		}
	}
	if home != "" {
		t.versions, _ = os.ReadFile(filepath.Join(home, versionsFile)) // most have none
	}
	return t
}

// addBin adds a directory on PATH, and the programs that links in it point to.
func (t *toolchains) addBin(dir, home string) {
	t.paths = append(t.paths, dir)
	if dir == "/usr/bin" || dir == "/usr/sbin" || dir == "/bin" || dir == "/sbin" {
		return
	}
	t.addPrefix(dir, home)
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if entry.Type()&fs.ModeSymlink == 0 {
			continue
		}
		program := filepath.Join(dir, entry.Name())
		if info, err := os.Stat(program); err == nil && info.Mode().IsRegular() && info.Mode()&0o100 != 0 {
			t.paths = append(t.paths, program)
			for _, target := range realPaths([]string{program}) {
				t.addPrefix(filepath.Dir(target), home)
			}
		}
	}
}

// addPrefix adds what belongs to a bin directory: the whole of a Go or Java
// installation, and otherwise only the libraries beside it.
func (t *toolchains) addPrefix(bin, home string) {
	prefix := filepath.Dir(bin)
	if filepath.Base(bin) != "bin" || prefix == home || slices.Contains(t.paths, filepath.Join(prefix, "lib")) {
		return
	}
	if exists(filepath.Join(prefix, "pkg", "tool")) || exists(filepath.Join(prefix, "lib", "jrt-fs.jar")) {
		t.paths = append(t.paths, prefix)
	}
	for _, name := range []string{"bin", "lib", "lib64", "libexec", "include", "pyvenv.cfg"} {
		t.paths = append(t.paths, filepath.Join(prefix, name))
	}
	t.hideCredentials(prefix)
}

// pyenvHook returns the setting that keeps pyenv from rewriting its read-only
// shims after pip has installed something, which would fail the command. It
// writes the hook to a run's new temporary directory, known inside as tmp.
func (t *toolchains) pyenvHook(scratch *scratch, tmp string) ([]string, error) {
	if lookupEnv(t.env, "PYENV_ROOT") == "" {
		return nil, nil
	}
	const hooks, hook = ".pyenv-hooks", "pyenv-rehash() { :; }\nexport -f pyenv-rehash\n"
	dir := filepath.Join(scratch.tmp(), hooks, "exec")
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	err := os.WriteFile(filepath.Join(dir, "no-rehash.bash"), []byte(hook), 0o600)
	return []string{"PYENV_HOOK_PATH=" + filepath.Join(tmp, hooks)}, err
}

func (t *toolchains) addManager(m manager, root string) {
	t.paths = append(t.paths, root)
	if m.variable != "" {
		t.env = append(t.env, m.variable+"="+root)
	}
	t.hideCredentials(root)
	for _, pattern := range []string{"versions/*", "versions/*/*", "installs/*/*", "tools/image/*/*"} {
		versions, _ := fs.Glob(os.DirFS(root), pattern)
		for _, version := range versions {
			t.hideCredentials(filepath.Join(root, version))
		}
	}
}

func (t *toolchains) hideCredentials(dir string) {
	for _, name := range credentialFiles() {
		if path := filepath.Join(dir, name); exists(path) {
			t.credentials = append(t.credentials, path)
		}
	}
}

// searchPath returns the daemon's PATH without its relative entries, which
// inside would mean the worktree.
func searchPath() []string {
	var dirs []string
	for _, dir := range filepath.SplitList(os.Getenv("PATH")) {
		if dir = filepath.Clean(dir); filepath.IsAbs(dir) && !slices.Contains(dirs, dir) {
			dirs = append(dirs, dir)
		}
	}
	return dirs
}
