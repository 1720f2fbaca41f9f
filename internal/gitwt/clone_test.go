package gitwt

import (
	"bytes"
	"encoding/gob"
	"os"
	"path/filepath"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/atelier-works/factory/internal/testkit"
)

func TestGitWorksAsInAnyClone(t *testing.T) {
	t.Parallel()
	o := newOrigin(t)
	o.push("main", files{"a": "first\n"})
	o.sh(o.clone, "git tag -am One v1; git push -q ../repo.git v1")
	tree, base := o.start(files{"a": "base\n"})
	made := o.commit(tree, files{"b": "agent\n"}, base)
	layout := layoutOf("factory/issue-1", base)
	layout.Head = made.SHA
	tree, err := tree.mirror.Checkout(t.Context(), "item", layout)
	o.ok(err)
	for _, c := range []struct{ script, want string }{
		{"git describe --tags --dirty", "v1-2-g" + made.SHA[:7]},
		{"git log --format=%s main", "Change files\nChange files"},
		{"git rev-parse origin/main origin/HEAD main@{upstream} | uniq", base},
		{"git remote get-url origin", "https://github.test/acme/app.git"},
		{"echo edit > a; git stash -q; cat a; git stash pop -q; cat a", "base\nedit"},
		{"git checkout -- a; cat a", "base"},
		{"echo own > a; env -i PATH=$PATH git commit -qam Own; git log -1 --format='%an %s'", "factory Own"},
		{"git fsck --no-dangling --no-progress", ""},
	} {
		equal(t, c.script, o.sh(tree.Dir(), c.script), c.want)
	}
	equal(t, "changed", o.changed(made.SHA, o.commit(tree, nil, made.SHA).SHA), []string{"a"})
}

func TestLineEndingsFollowTheAttributes(t *testing.T) {
	t.Parallel()
	o := newOrigin(t)
	tree, base := o.start(files{".gitattributes": "*.bat eol=crlf", "run.bat": "a\nb\nc\n", "notes.txt": "a\n"})
	made := o.commit(tree, files{"run.bat": "a\r\nedited\r\nc\r\n"}, base)
	equal(t, "diff", o.git(tree.mirror.dir, "diff", "--numstat", base, made.SHA), "1\t1\trun.bat")

	// Older than the index, so that git trusts them to be unedited.
	o.ok(o.reset(tree, base))
	o.sh(tree.Dir(), "touch -t 200101010000 run.bat notes.txt")
	o.ok(tree.refreshIndex(t.Context()))
	tree, next := o.start(files{".gitattributes": "*.txt eol=crlf"})
	o.holds(tree.Dir(), files{"run.bat": "a\nb\nc\n", "notes.txt": "a\r\n"})
	equal(t, "status", o.git(tree.Dir(), "status", "--short"), "")
	equal(t, "changed", o.changed(next, o.commit(tree, files{".gitattributes": "* eol=crlf"}, next).SHA), []string{".gitattributes"})
}

func TestAFileThatIsNotInItsEncodingIsStoredAsItIs(t *testing.T) {
	t.Parallel()
	o := newOrigin(t)
	tree, base := o.start(files{
		".gitattributes": "*.ps1 working-tree-encoding=UTF-16\n*.rc working-tree-encoding=UTF-16LE", "old.rc": "a\x00",
	})
	o.write(tree.Dir(), files{"old.rc": "odd", "new.ps1": "no BOM", "sound.rc": "b\x00", "plain": "work"})
	o.sh(tree.Dir(), "chmod +x new.ps1")
	rewritten, err := tree.Rewritten(t.Context())
	o.ok(err)
	equal(t, "rewritten", o.changed(base, rewritten), []string{"old.rc"})

	made := o.commit(tree, nil, base)
	for name, want := range (files{"old.rc": "odd", "new.ps1": "no BOM", "sound.rc": "b", "plain": "work"}) {
		equal(t, name, o.git(tree.mirror.dir, "cat-file", "blob", made.SHA+":"+name), want)
	}
	equal(t, "the same files' tree", o.commit(tree, nil, base).TreeID, made.TreeID)
	o.ok(o.reset(tree, made.SHA))
	o.holds(tree.Dir(), files{"old.rc": "o\x00d\x00d\x00"})
	o.sh(tree.Dir(), "test -x new.ps1")
}

func TestCopyTree(t *testing.T) {
	t.Parallel()
	o, ctx := newOrigin(t), t.Context()
	original, base := o.start(files{"code": "base", "lock": "base", ".gitignore": "deps/"})
	o.write(original.Dir(), files{"lock": "setup", "made": "setup", "deps/a": "setup"})
	o.sh(original.Dir(), "git config core.hooksPath .husky; touch -t 200101010000 code")
	o.ok(original.MarkSetUp(ctx))

	o.ok(original.mirror.CopyTree(ctx, "item", "copy"))
	tree, err := original.mirror.Checkout(ctx, "copy", layoutOf("other", base))
	o.ok(err)
	equal(t, "shared files", o.sh(tree.dir, "find . -type f -links +1"), "")
	equal(t, "git", o.sh(tree.Dir(), "git config core.hooksPath; git status -sb"), ".husky\n## other\n M lock\n?? made")
	equal(t, "unchanged", o.commit(tree, nil, base).Unchanged, true)

	// Git compares the time of change in whole seconds.
	changedAt := func() int64 {
		var stat unix.Stat_t
		o.ok(unix.Lstat(filepath.Join(tree.Dir(), "code"), &stat))
		return stat.Ctim.Sec
	}
	copiedAt := changedAt()
	testkit.Eventually(t, "an edit with a later time of change", func() bool {
		o.sh(tree.Dir(), "printf edit > code; touch -t 200101010000 code")
		return changedAt() > copiedAt
	})
	equal(t, "changed", o.changed(base, o.commit(tree, files{".gitignore": gone}, base).SHA), []string{".gitignore", "code"})
	o.holds(tree.Dir(), files{"deps/a": "setup"})
	o.holds(original.Dir(), files{"code": "base"})
	o.is(original.mirror.CopyTree(ctx, "absent", "copy"), ErrNoTree)
}

func TestATreeOfRelease1KeepsItsEdits(t *testing.T) {
	t.Parallel()
	o, ctx := newOrigin(t), t.Context()
	base := o.push("main", files{".gitattributes": "*.bat eol=crlf", "run.bat": "a\n", "edited.bat": "a\n", "dropped": ""})
	mirror, dir := o.fetch(), o.store.TreeDir("item")
	var state bytes.Buffer
	o.ok(gob.NewEncoder(&state).Encode(struct {
		RepoID                int64
		Branch, Head, Content string
	}{o.remote.RepoID, "factory/issue-1", base, base}))
	o.write(mirror.dir, files{"info/attributes": "* -filter -text -eol -ident !working-tree-encoding !diff !merge !conflict-marker-size\n"})
	o.write(dir, files{"state": state.String(), "view/HEAD": "ref: refs/heads/factory/issue-1\n", "work/.git": "gitdir: " + dir + "/view\n"})
	o.sh(dir, "GIT_INDEX_FILE=$PWD/index git --git-dir='"+mirror.dir+"' --work-tree=work read-tree --reset -u "+base)
	edits := files{"edited.bat": "a\r\nb\r\n", "new": "unsaved", "dropped": gone}
	o.write(filepath.Join(dir, "work"), edits)

	store, err := NewStore(o.store.root)
	o.ok(err)
	tree, err := store.Mirror(o.remote.RepoID).Open(ctx, "item")
	o.ok(err)
	o.ok(tree.KeepClone(ctx, layoutOf("factory/issue-1", base).Clone))
	o.ok(os.RemoveAll(tree.file("view"))) // which no sandbox shows any more
	o.holds(tree.Dir(), edits)
	equal(t, "status", o.git(tree.Dir(), "status", "-sb"), "## factory/issue-1\n D dropped\n M edited.bat\n?? new")

	o.git(tree.Dir(), "switch", "-qc", "mine")
	o.ok(tree.KeepClone(ctx, layoutOf("factory/issue-1", base).Clone))
	equal(t, "branch", o.git(tree.Dir(), "branch", "--show-current"), "mine")
	equal(t, "diff", o.git(mirror.dir, "diff", "--numstat", base, o.commit(tree, nil, base).SHA), "0\t0\tdropped\n1\t0\tedited.bat\n1\t0\tnew")
}
