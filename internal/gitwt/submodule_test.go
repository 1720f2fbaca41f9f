package gitwt

import (
	"fmt"
	"strings"
	"testing"
)

// pushLinking is push for a commit that also has a submodule.
func (o *origin) pushLinking(path, sha string, all files) string {
	o.Helper()
	o.sh(o.clone, "mkdir -p '"+path+"'; git update-index --add --cacheinfo '160000,"+sha+","+path+"'")
	all[".gitmodules"] = fmt.Sprintf("[submodule %q]\npath = %[1]s\nurl = ../module.git\n", path)
	return o.push("main", all)
}

// submodule fetches a commit of another origin into this one's store.
func (o *origin) submodule(from *origin, path, sha string, nested ...Submodule) Submodule {
	o.Helper()
	mirror := o.store.Submodule(o.remote.RepoID, from.remote.URL, true)
	o.ok(mirror.FetchCommit(o.Context(), from.remote, sha))
	return Submodule{Gitlink{path, sha}, Module{path, from.remote.URL}, Filling{Submodules: nested}, mirror}
}

func (o *origin) show(sha string, filling Filling) *Tree {
	o.Helper()
	layout := layoutOf("factory/issue-1", sha)
	layout.Filling = filling
	tree, err := o.fetch().Checkout(o.Context(), "item", layout)
	o.ok(err)
	return tree
}

func TestSubmodulesFollowTheirGitlinks(t *testing.T) {
	t.Parallel()
	o, lib, deep := newOrigin(t), newOrigin(t), newOrigin(t)
	inner := o.submodule(deep, "deep", deep.push("main", files{"d": "deep"}))
	first := o.submodule(lib, "vendor/lib", lib.pushLinking("deep", inner.SHA, files{"l": "1", "old": "1"}), inner)
	base := o.pushLinking(first.Path, first.SHA, files{".gitignore": "cache"})
	tree := o.show(base, Filling{Submodules: []Submodule{first}})
	o.holds(tree.Dir(), files{"vendor/lib/l": "1", "vendor/lib/deep/d": "deep"})
	equal(t, "git's words", o.sh(tree.Dir(), "git -c protocol.allow=never submodule update --init --recursive; git status -s"), "")
	equal(t, "object directories", tree.ReadOnly(), []string{tree.mirror.objects(), first.Mirror.objects(), inner.Mirror.objects()})
	equal(t, "unchanged", o.commit(tree, files{"cache": "kept", "vendor/lib/built": "by setup"}, base).Unchanged, true)
	o.holds(o.show(base, Filling{Submodules: []Submodule{first}}).Dir(), files{"vendor/lib/built": "by setup"})

	second := o.submodule(lib, first.Path, lib.push("main", files{"l": "2", "old": gone}), inner)
	moved := o.pushLinking(second.Path, second.SHA, files{})
	o.holds(o.show(moved, Filling{Submodules: []Submodule{second}}).Dir(), files{"vendor/lib/l": "2", "vendor/lib/old": gone})

	tree = o.show(moved, Filling{})
	equal(t, "one that is left out", o.sh(tree.Dir(), "ls -A vendor/lib; git status -s"), "")
	equal(t, "unchanged", o.commit(tree, nil, moved).Unchanged, true)

	o.show(moved, Filling{Submodules: []Submodule{second}})
	removed := o.push("main", files{"vendor": gone, ".gitmodules": gone})
	o.holds(o.show(removed, Filling{}).Dir(), files{"vendor": gone, "cache": "kept"})
}

func TestSubmodulesStayInTheirPlace(t *testing.T) {
	t.Parallel()
	o, lib, outside := newOrigin(t), newOrigin(t), t.TempDir()
	sub := o.submodule(lib, "vendor/lib", lib.push("main", files{"l": "1"}))
	sub.Name = "../../x\"]\n[core]\nfsmonitor = planted\n[a \"\\"
	base := o.pushLinking(sub.Path, sub.SHA, files{})
	tree := o.show(base, Filling{Submodules: []Submodule{sub}})
	equal(t, "planted settings", o.sh(tree.Dir(), "git config --list >/dev/null; git config core.fsmonitor || true"), "")

	o.write(outside, files{"lib/.git/HEAD": "outside", "lib/l": "outside"})
	o.write(tree.Dir(), files{"vendor": "-> " + outside})
	o.holds(o.show(base, Filling{Submodules: []Submodule{sub}}).Dir(), files{"vendor/lib/l": "1"})
	o.holds(outside, files{"lib/l": "outside"})

	for _, sub.Path = range []string{"..", ".git"} {
		layout := layoutOf("b", o.sh(o.bare, fmt.Sprintf(`git commit-tree -m Hostile $(printf '160000 commit %s\t%s\n' | git mktree)`, sub.SHA, sub.Path)))
		o.git(o.bare, "branch", "-f", "hostile", layout.Head)
		layout.Submodules = []Submodule{sub}
		if _, err := o.fetch().Checkout(t.Context(), "item", layout); !strings.Contains(fmt.Sprint(err), "invalid path") {
			t.Errorf("a submodule at %s: %v", sub.Path, err)
		}
	}
}

func TestModules(t *testing.T) {
	t.Parallel()
	o := newOrigin(t)
	o.write(o.clone, files{"included": "[submodule \"b\"]\npath = b\nurl = included"})
	for content, want := range map[string]map[string]Module{
		"[submodule \"a.b\"]\r\n\tPath = ./lib/\r\n\tURL = ../a.git\r\n": {"lib": {"a.b", "../a.git"}},
		"[include]\npath = " + o.clone + "/included":                     {},
		"[submodule \"a\"\npath":                                         nil,
	} {
		sha := o.push("main", files{".gitmodules": content})
		got, err := o.fetch().Modules(t.Context(), sha)
		o.ok(err)
		equal(t, content, got, want)
	}
}
