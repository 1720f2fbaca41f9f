package sandbox

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/atelier-works/factory/internal/work"
)

type access int

const (
	hidden access = iota
	readable
	writable
)

// view is what a run sees of the file system. The nearest entry at or above a
// path decides, and a path with none is hidden.
type view struct {
	paths map[string]access // by real path
	links map[string]string // symbolic links on the way to those paths, and their targets
	// secrets are resolved afresh for each run: they may be made after Open.
	secrets []string
}

type mount struct {
	path   string
	access access
	isDir  bool
}

type link struct{ path, target string }

func systemPaths() []string {
	return append(kernelPaths(),
		"/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/libx32", "/etc", "/opt", "/nix/store",
		"/etc/resolv.conf", "/etc/hosts", "/etc/localtime", // often links that lead out of /etc
	)
}

// kernelPaths tell a program how many processors and how much memory it has.
func kernelPaths() []string {
	return []string{"/sys/devices/system/cpu", "/sys/fs/cgroup", "/sys/kernel/mm/transparent_hugepage"}
}

// privatePaths cannot be shared whole.
func privatePaths() []string { return []string{"/", "/tmp", "/proc", "/dev"} }

// sharedView is the part of the view that all runs have.
func sharedView(opts Options, home string, tools toolchains, executable string) (view, error) {
	v := view{paths: map[string]access{}, links: map[string]string{}}
	for _, path := range systemPaths() {
		_ = v.add(path, readable) // each system has only some
	}
	// A system account's home can be / or /usr/sbin, which have to stay.
	realHome, _, err := resolve(home)
	if home != "" && err == nil && !slices.Contains([]string{"/", "/usr", "/usr/bin", "/usr/sbin"}, realHome) {
		v.paths[realHome] = hidden
	}
	v.secrets = slices.Concat(opts.Hidden, tools.credentials, privateSettings("/etc"), privateSettings("/usr/local/etc"))

	secrets := realPaths(v.secrets)
	for _, path := range append(tools.paths, certificatePaths()...) {
		target, _, err := resolve(path)
		isSecret := slices.ContainsFunc(secrets, func(secret string) bool { return within(target, secret) })
		holdsHome := home != "" && within(realHome, target)
		if err == nil && !isSecret && !holdsHome && !slices.Contains(privatePaths(), target) {
			_ = v.add(path, readable)
		}
	}
	for _, path := range opts.ReadPaths {
		if err := v.add(path, readable); err != nil {
			return view{}, work.WithRemedy(fmt.Errorf("sandbox.read_paths: %w", err), "create it or take it off the list")
		}
	}
	for _, path := range privatePaths() {
		if v.paths[path] != hidden {
			return view{}, fmt.Errorf("sandbox.read_paths: each run has its own %s: list the directories that it needs", path)
		}
	}
	if err := v.add(executable, readable); err != nil {
		return view{}, fmt.Errorf("finding factory's own executable: %w", err)
	}
	return v, nil
}

// besideImage returns what stays of the shared view when an image brings the system and the toolchains.
func (v view) besideImage(readPaths []string) view {
	rest := view{paths: map[string]access{}, links: map[string]string{}, secrets: v.secrets}
	for _, path := range append(kernelPaths(), readPaths...) {
		_ = rest.add(path, readable) // sharedView has refused a listed one that is missing
	}
	for path, a := range v.paths {
		if a == hidden {
			rest.paths[path] = hidden
		}
	}
	return rest
}

// privateSettings lists what under dir is closed to other users. A run has the
// daemon's user, who may be root and so the owner of /etc/shadow.
func privateSettings(dir string) []string {
	var private []string
	_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return nil // what the daemon cannot read, a run cannot either
		}
		if info, err := entry.Info(); err == nil && info.Mode().Perm()&0o004 == 0 {
			private = append(private, path)
			if entry.IsDir() {
				return fs.SkipDir
			}
		}
		return nil
	})
	return private
}

// forRun returns a copy of v with a run's own paths.
func (v view) forRun(spec Spec) (view, error) {
	v.paths, v.links = maps.Clone(v.paths), maps.Clone(v.links)
	writes := append([]string{spec.Home, spec.Cache}, spec.WritePaths...)
	reads := slices.Clone(spec.ReadPaths)
	if spec.ReadOnly && spec.Dir != spec.Home {
		reads = append(reads, spec.Dir)
	} else {
		writes = append(writes, spec.Dir)
	}
	var errs []error
	for _, path := range reads {
		errs = append(errs, v.add(path, readable))
	}
	for _, path := range writes {
		errs = append(errs, v.add(path, writable))
	}
	if err := errors.Join(errs...); err != nil {
		return view{}, err
	}
	// An earlier run could have planted such a link to have its target shown.
	open := realPaths(append(writes, spec.Dir))
	for path := range v.links {
		if slices.ContainsFunc(open, func(dir string) bool { return within(path, dir) }) {
			return view{}, fmt.Errorf("%s is a symbolic link in a place that commands can write: remove it", path)
		}
	}
	for _, path := range realPaths(v.secrets) {
		v.paths[path] = hidden
	}
	return v, nil
}

func (v view) add(path string, a access) error {
	target, links, err := resolve(path)
	if err != nil {
		return err
	}
	v.paths[target] = a
	for _, l := range links {
		v.links[l.path] = l.target
	}
	return nil
}

// shows reports whether a run can read a real path.
func (v view) shows(path string) bool {
	if a, ok := v.paths[path]; ok {
		return a != hidden
	}
	return v.above(path) != hidden
}

// above returns the access that path would have without an entry of its own.
func (v view) above(path string) access {
	for path != "/" {
		path = filepath.Dir(path)
		if a, ok := v.paths[path]; ok {
			return a
		}
	}
	return hidden
}

// mounts returns the entries that exist and make a difference, parents first.
func (v view) mounts() []mount {
	var mounts []mount
	for _, path := range slices.Sorted(maps.Keys(v.paths)) {
		if v.paths[path] == v.above(path) {
			continue
		}
		if info, err := os.Lstat(path); err == nil && info.Mode()&fs.ModeSymlink == 0 {
			mounts = append(mounts, mount{path, v.paths[path], info.IsDir()})
		}
	}
	return mounts
}

// missingLinks returns the links that no mount brings along.
func (v view) missingLinks() []link {
	var links []link
	for _, path := range slices.Sorted(maps.Keys(v.links)) {
		if v.above(path) == hidden {
			links = append(links, link{path, v.links[path]})
		}
	}
	return links
}
