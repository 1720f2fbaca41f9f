package gitwt

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/atelier-works/factory/internal/dirs"
)

// Gitlink is a commit's reference to a submodule's commit.
type Gitlink struct{ Path, SHA string }

// Module is an entry of .gitmodules.
type Module struct{ Name, URL string }

// Submodule is a gitlink that has been fetched.
type Submodule struct {
	Gitlink
	Module
	Filling
	Mirror *Mirror
}

// Filling is what a tree shows in place of a commit's references to the outside.
type Filling struct {
	Submodules []Submodule
	Large      []Pointer // fetched with FetchLFS
}

// References lists what a commit or tree points to, and does not hold.
func (m *Mirror) References(ctx context.Context, sha string) (links []Gitlink, pointers []Pointer, err error) {
	if err := checkSHAs(sha); err != nil {
		return nil, nil, err
	}
	entries, err := m.entries(ctx, sha)
	if err != nil {
		return nil, nil, err
	}
	for name, e := range entries {
		if e.Mode == modeGitlink && !e.isNested() {
			links = append(links, Gitlink{Path: name, SHA: e.ID})
		}
	}
	slices.SortFunc(links, func(a, b Gitlink) int { return strings.Compare(a.Path, b.Path) })
	pointers, err = m.pointers(ctx, sha, entries)
	return links, pointers, err
}

// Modules reads a commit's .gitmodules, by path. One that is absent or malformed has no entries.
func (m *Mirror) Modules(ctx context.Context, sha string) (map[string]Module, error) {
	const limit = 1 << 20
	content, err := m.ReadFile(ctx, sha, ".gitmodules", limit)
	if errors.Is(err, ErrNoFile) || errors.Is(err, ErrTooLarge) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	// Not through the mirror, which would take a complaint about this config for damage to its own.
	out, err := m.store.run(ctx, m.dir, command{stdin: content, args: []string{"config", "--no-includes", "--file", "-", "-z", "--list"}})
	if _, malformed := errors.AsType[*gitError](err); malformed {
		return nil, nil
	}
	values := map[string]string{}
	for _, record := range records(out) {
		key, value, _ := strings.Cut(record, "\n")
		values[key] = value
	}
	modules := map[string]Module{}
	for _, key := range slices.Sorted(maps.Keys(values)) {
		if section, ok := strings.CutSuffix(key, ".path"); ok && strings.HasPrefix(key, "submodule.") {
			modules[path.Clean(values[key])] = Module{Name: strings.TrimPrefix(section, "submodule."), URL: values[section+".url"]}
		}
	}
	return modules, err
}

// Submodule returns the mirror of one of a repository's submodules. What a credential
// has fetched is kept apart, so that it is never found by work that may not use one.
func (s *Store) Submodule(repoID int64, url string, private bool) *Mirror {
	name := fmt.Sprintf("%x.git", sha256.Sum256(fmt.Append(nil, url, private)))
	return s.mirrorAt(repoID, filepath.Join(s.modulesDir(repoID), name))
}

// stamp differs between submodules whose files differ.
func (s Submodule) stamp() string {
	stamp := fmt.Append(nil, s.Gitlink, s.Mirror.dir, s.Large)
	for _, nested := range s.Submodules {
		stamp = append(stamp, nested.stamp()...)
	}
	return fmt.Sprintf("%x", sha256.Sum256(stamp))
}

func (f Filling) objects() (all []string) {
	for _, sub := range f.Submodules {
		all = append(append(all, sub.Mirror.objects()), sub.objects()...)
	}
	return all
}

// emptySubmodules removes those that are not wanted as they are, before git lays anything out in their place.
func (t *Tree) emptySubmodules(wanted []Submodule) error {
	for name, stamp := range t.state.Submodules {
		if t.kindOf(name+"/.git").IsDir() && slices.ContainsFunc(wanted, func(sub Submodule) bool { return sub.stamp() == stamp }) {
			continue
		}
		delete(t.state.Submodules, name)
		if !t.kindOf(name).IsDir() {
			continue
		}
		if err := dirs.Remove(t.path(name)); err != nil {
			return fileError("remove a submodule", err)
		}
	}
	return nil
}

// fill lays out the submodules that are not there yet, and the LFS files.
func (t *Tree) fill(ctx context.Context, filling Filling) error {
	filled := map[string]string{}
	for _, sub := range filling.Submodules {
		filled[sub.Path] = sub.stamp()
		if t.state.Submodules[sub.Path] == "" {
			if err := t.fillSubmodule(ctx, sub); err != nil {
				return fmt.Errorf("check out the submodule %s: %w", sub.Path, err)
			}
		}
	}
	t.state.Submodules, t.state.Objects = filled, filling.objects()
	return t.placeLarge(filling.Large)
}

// fillSubmodule makes a tree of the submodule, and moves its files into place.
func (t *Tree) fillSubmodule(ctx context.Context, sub Submodule) error {
	scratch, err := t.mirror.store.scratchDir()
	if err != nil {
		return err
	}
	defer func() { _ = dirs.Remove(scratch) }() // the next start clears what is left
	inner := &Tree{mirror: sub.Mirror, dir: scratch, state: treeState{Head: sub.SHA}}
	if err := os.Mkdir(inner.Dir(), 0o755); err != nil {
		return fileError("make its directory", err)
	}
	if _, err := inner.git(ctx, draftIndex, nil, "read-tree", "--reset", "-u", sub.SHA); err != nil {
		return err
	}
	if err := inner.fill(ctx, sub.Filling); err != nil {
		return err
	}
	if err := inner.writeGitDir(ctx, sub.URL, "", sub.Submodules, []gitFile{{"HEAD", sub.SHA}}); err != nil {
		return err
	}
	target := t.path(sub.Path)
	if err = t.makeDir(sub.Path); err == nil {
		err = errors.Join(dirs.Remove(target), os.Rename(inner.Dir(), target))
	}
	return fileError("move it into place", err)
}
