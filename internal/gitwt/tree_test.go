package gitwt

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/atelier-works/factory/internal/secret"
	"github.com/atelier-works/factory/internal/testkit"
)

func TestAnyRepositoryChecksOutUnchanged(t *testing.T) {
	t.Parallel()
	for _, format := range []string{"sha1", "sha256"} {
		t.Run(format, func(t *testing.T) {
			t.Parallel()
			o, ctx := newOrigin(t, "--object-format="+format), t.Context()
			content := files{
				"crlf.txt": "a\r\nb\r\n", "run.bat": "a\n", "big.bin": "version https://git-lfs.github.com/spec/v1\n",
				"id.c": "$Id$", "tracked.log": "1", "-rf": "", ":(top)*": "", "a\n\"b\" ü\t": "", "run.sh": "",
			}
			o.write(o.clone, content)
			o.sh(o.clone, "chmod +x run.sh; mkdir module; git add -A; "+
				"git update-index --add --cacheinfo 160000,$(git hash-object -t blob id.c),module")
			o.push("main", files{"link": "-> run.sh"})
			o.write(o.clone, files{
				".gitattributes": "*.txt text\n*.bat eol=crlf\n*.bin filter=lfs\n*.c ident\n", ".gitignore": "*.log",
			})
			base := o.sh(o.clone, "git add .git?*; git commit -qm More; git push -q ../repo.git main; git rev-parse HEAD")
			tree, err := o.fetch().Checkout(ctx, "item", layoutOf("factory/ü", base))
			o.ok(err)
			content["run.bat"], content["id.c"] = "a\r\n", "$Id: "+o.git(o.clone, "rev-parse", "HEAD:id.c")+" $"
			o.holds(tree.Dir(), content)
			o.sh(tree.Dir(), "touch -t 200101010000 ./*; test -x run.sh; test -L link; test -d module")
			// As in any clone, since that file was committed with other line endings than its attributes ask for.
			equal(t, "status", o.git(tree.Dir(), "status", "--short", "--branch"), "## factory/ü\n M crlf.txt")
			equal(t, "commit", o.commit(tree, files{"new.log": ""}, base),
				Commit{SHA: base, TreeID: o.git(o.clone, "rev-parse", "HEAD^{tree}"), Unchanged: true})

			o.sh(tree.Dir(), "chmod -x run.sh")
			made := o.commit(tree, files{"tracked.log": "2", ":(top)*": "x", "-rf": gone}, base)
			equal(t, "changed", o.changed(base, made.SHA), []string{"-rf", ":(top)*", "run.sh", "tracked.log"})

			bundle, err := tree.mirror.Bundle(ctx, base, made.SHA, 1<<20)
			o.ok(err)
			other := o.newStore()
			sha, err := other.Unbundle(ctx, o.remote, bundle)
			o.ok(err)
			o.ok(other.Push(ctx, o.remote, sha, "done", ""))
			equal(t, "pushed", o.git(o.bare, "rev-parse", "done"), made.SHA)
		})
	}
}

func TestPathsThatChangeTheirType(t *testing.T) {
	t.Parallel()
	o := newOrigin(t)
	tree, base := o.start(files{"file": "1", "dir/a": "1", "linked/a": "1", "linked/b": "2", "other/a": "1", "pipe": ""})
	o.sh(tree.Dir(), "rm -r file dir linked pipe; mkdir file; echo > file/a; echo > dir; ln -s other linked; mkfifo pipe new")
	made := o.commit(tree, nil, base)
	equal(t, "files", o.git(tree.mirror.dir, "ls-tree", "-r", "--name-only", made.SHA), "dir\nfile/a\nlinked\nother/a")
	o.ok(o.reset(tree, base))
	o.holds(tree.Dir(), files{"file": "1", "dir/a": "1", "linked/b": "2", "other/b": gone, "pipe": ""})
}

func TestGitWorksWithOnlyTheListedPaths(t *testing.T) {
	t.Parallel()
	o := newOrigin(t)
	tree, base := o.start(files{"a": "1\n"})
	o.ok(o.reset(tree, o.commit(tree, files{"b": "new\n"}, base).SHA))
	o.write(tree.Dir(), files{"a": "2\n"})
	args := []string{"--unshare-all", "--dev", "/dev", "--bind", tree.Dir(), tree.Dir()}
	for _, dir := range append(tree.ReadOnly(), "/usr", "/bin", "/lib", "/lib64") {
		args = append(args, "--ro-bind-try", dir, dir)
	}
	script := "git status -sb; git diff | tail -1; git commit -qam Mine; git log --format=%s"
	equal(t, "output", o.run(tree.Dir(), testkit.Program(t, "bwrap"), append(args, "sh", "-ec", script)...),
		"## factory/issue-1\n M a\n+2\nMine\nMend it\nChange files")
}

func TestSetupProducts(t *testing.T) {
	t.Parallel()
	o, ctx := newOrigin(t), t.Context()
	tree, base := o.start(files{"lock": "base", "stale": "base", "code": "base", ".gitignore": "cache/"})
	o.write(tree.Dir(), files{"lock": "setup", "stale": gone, "env/made": "setup", "cache/x": "setup"})
	o.sh(tree.Dir(), "mkdir -p 'tmp[1]/pids'; git init -q env/dependency")
	equal(t, "set up", tree.IsSetUp(), false)
	o.ok(tree.MarkSetUp(ctx))
	equal(t, "unchanged", o.commit(tree, nil, base).Unchanged, true)

	first := o.commit(tree, files{"code": "agent", "lock": "agent", "env/own": "agent"}, base)
	equal(t, "changed", o.changed(base, first.SHA), []string{"code", "env/own", "lock"})

	o.write(tree.Dir(), files{
		"code": "check", "env/made": "check", "env/left": "check", "cache/y": "check", "stale": "check",
		"out/.gitignore": "hidden", "out/hidden": "check",
	})
	o.sh(tree.Dir(), "mkdir empty; chmod 555 out")
	tree, err := tree.mirror.Open(ctx, "item")
	o.ok(err)
	equal(t, "set up", tree.IsSetUp(), true)
	o.ok(o.reset(tree, first.SHA))
	o.holds(tree.Dir(), files{
		"code": "agent", "lock": "agent", "env/own": "agent", "env/made": "setup", "stale": gone,
		"cache/x": "setup", "cache/y": "check", "env/left": gone, "out/hidden": gone, "empty": gone,
	})
	o.sh(tree.Dir(), "test -d 'tmp[1]/pids'; test -d env/dependency/.git")
	equal(t, "the same files' tree", o.commit(tree, nil, base).TreeID, first.TreeID)

	second := o.commit(tree, files{"code": "again"}, base)
	equal(t, "parents", o.git(tree.mirror.dir, "rev-parse", second.SHA+"^@"), base)
	o.ok(o.reset(tree, base))
	o.holds(tree.Dir(), files{"code": "base", "lock": "setup", "env/own": gone})

	// A person commits what setup makes, and a file where setup has a directory.
	tree, next := o.start(files{"lock": "setup", "env": "a file"})
	o.holds(tree.Dir(), files{"lock": "setup", "env": "a file", "cache/x": "setup"})
	equal(t, "unchanged", o.commit(tree, nil, next).Unchanged, true)
}

func TestSetupProductsThatStopBeingIgnored(t *testing.T) {
	t.Parallel()
	o, ctx := newOrigin(t), t.Context()
	tree, base := o.start(files{".gitignore": "deps/\n*.env", "old": ""})
	o.write(tree.Dir(), files{"deps/a": "setup", "deps/b": "setup", "my .env": "setup"})
	o.ok(tree.MarkSetUp(ctx))
	equal(t, "unchanged", o.commit(tree, nil, base).Unchanged, true)
	o.sh(tree.Dir(), "mv old deps/moved")
	made := o.commit(tree, files{".gitignore": gone, "deps/b": "agent"}, base)
	equal(t, "changed", o.changed(base, made.SHA), []string{".gitignore", "deps/b", "deps/moved", "old"})
	o.ok(o.reset(tree, made.SHA))
	o.holds(tree.Dir(), files{"deps/a": "setup", "my .env": "setup"})
}

func TestLockedFiles(t *testing.T) {
	t.Parallel()
	o := newOrigin(t)
	tree, base := o.start(files{"dir/a": "base"})
	o.sh(tree.Dir(), "echo agent > dir/a; echo > dir/b; chmod 0 dir/b; chmod 555 dir")
	equal(t, "changed", o.changed(base, o.commit(tree, nil, base).SHA), []string{"dir/a", "dir/b"})
	o.sh(tree.Dir(), "chmod 555 dir .")
	o.ok(o.reset(tree, base))
	o.holds(tree.Dir(), files{"dir/a": "base", "dir/b": gone})
}

func TestNothingThatACheckLeavesRunsOrIsCommitted(t *testing.T) {
	t.Parallel()
	const trap = `trap_in() {
		git -C "$1" config core.fsmonitor "touch $ALARM; false"
		git -C "$1" config filter.x.clean "touch $ALARM; cat"
		echo '* filter=x' > "$1/.gitattributes"
		mkdir -p "$1/.git/hooks"
		for hook in post-index-change reference-transaction pre-push; do
			printf '#!/bin/sh\ntouch %s\n' "$ALARM" > "$1/.git/hooks/$hook"; chmod +x "$1/.git/hooks/$hook"
		done
	}; `
	for name, check := range map[string]string{
		"commits":       "echo check > a; git commit -qam Check",
		"links out":     `rm -r dir a .git; ln -s "$OUTSIDE" dir; ln -s "$OUTSIDE/b" a; ln -s "$OUTSIDE/b" .git; ln -s .. up`,
		"replaces .git": "rm -r .git; git init -q; git add -A; git commit -qm Check; trap_in .",
		"points .git":   "git init -q evil; trap_in evil; cp evil/.gitattributes .; rm -r .git; echo 'gitdir: evil/.git' > .git",
		"arms .git":     "trap_in .",
		"links out of .git": `for f in refs objects/info hooks; do rm -r .git/$f; ln -s "$OUTSIDE" .git/$f; done; ` +
			`for f in HEAD index config packed-refs; do ln -sf "$OUTSIDE/b" .git/$f; done`,
		"fills the submodule": "cd module; git init -q; echo > f; git add f; git commit -qm Check; trap_in .; touch f",
		"arms the submodule":  "cd module; git init -q; echo > f; git add f; trap_in .; touch f",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			o, outside := newOrigin(t), t.TempDir()
			o.write(outside, files{"b": "outside"})
			o.sh(o.clone, "mkdir module; git update-index --add --cacheinfo 160000,"+strings.Repeat("1", sha1Length)+",module")
			tree, base := o.start(files{"a": "base", "dir/b": "base"})
			made := o.commit(tree, files{"a": "agent"}, base)

			o.sh(tree.Dir(), "OUTSIDE='"+outside+"'; ALARM=$OUTSIDE/alarm; "+trap+check)
			o.commit(tree, files{"left": "by the check"}, base)
			o.ok(o.reset(tree, made.SHA))
			equal(t, "tree", o.commit(tree, nil, base).TreeID, made.TreeID)
			o.ok(o.store.Push(t.Context(), o.remote, made.SHA, "done", ""))

			o.holds(outside, files{"alarm": gone, "b": "outside"})
			equal(t, "pushed", o.git(o.bare, "log", "--format=%s", "--name-only", "main..done"), "Mend it\n\na")
			equal(t, "branch", o.git(tree.Dir(), "branch", "--show-current"), "factory/issue-1")
		})
	}
}

func TestReuseAndRecovery(t *testing.T) {
	t.Parallel()
	o, ctx := newOrigin(t), t.Context()
	tree, base := o.start(files{"a": "base", ".gitignore": "cache"})
	m := tree.mirror
	o.write(tree.Dir(), files{"a": "unsaved", "cache": "kept"})
	o.write(tree.dir, files{"index.lock": "", "draft.lock": ""})
	tree, err := m.Open(ctx, "item")
	o.ok(err)
	equal(t, "head", tree.Head(), base)
	equal(t, "changed", o.changed(base, o.commit(tree, nil, base).SHA), []string{"a"})
	o.is(o.reset(tree, strings.Repeat("1", sha1Length)), ErrNoCommit)
	_, err = o.store.Mirror(8).Open(ctx, "item")
	o.is(err, ErrNoTree)

	tree, err = m.Checkout(ctx, "item", layoutOf("factory/issue-1/later", base))
	o.ok(err)
	o.holds(tree.Dir(), files{"a": "base", "cache": "kept"})

	for _, harm := range []string{"rm -r work", "echo junk > index", "echo junk > state", "rm -r work/.git"} {
		o.sh(tree.dir, harm)
		tree, err = m.Checkout(ctx, "item", layoutOf("b", base))
		o.ok(err)
		equal(t, "status after "+harm, o.git(tree.Dir(), "status", "-sb"), "## b")
	}
}

func TestSignedCommits(t *testing.T) {
	t.Parallel()
	for keyType, format := range map[string]string{"ed25519": "sha1", "rsa": "sha1", "ecdsa": "sha256"} {
		t.Run(keyType, func(t *testing.T) {
			t.Parallel()
			o, keys := newOrigin(t, "--object-format="+format), t.TempDir()
			testkit.Program(t, "ssh-keygen")
			key := o.sh(keys, "ssh-keygen -q -N '' -f key -t "+keyType+"; echo factory@example.com $(cat key.pub) > signers; cat key")
			tree, base := o.start(files{"a": "1"})
			o.write(tree.Dir(), files{"a": "2"})
			opts := options(base)
			opts.SigningKey = secret.New("no key at all")
			if _, err := tree.Commit(t.Context(), opts); err == nil || !strings.Contains(err.Error(), "SSH private key") {
				t.Errorf("with a bad key: %v", err)
			}
			opts.SigningKey = secret.New(key)
			made, err := tree.Commit(t.Context(), opts)
			o.ok(err)
			equal(t, "signature", o.git(tree.mirror.dir, "-c", "gpg.ssh.allowedSignersFile="+filepath.Join(keys, "signers"),
				"log", "-1", "--format=%G? %an %ce %s", made.SHA), "G factory factory@example.com Mend it")
		})
	}
}

func TestMerge(t *testing.T) {
	t.Parallel()
	o, ctx := newOrigin(t), t.Context()
	tree, start := o.start(files{"both": "0\n", "dropped": "0\n", "calm": "0\n"})
	m := tree.mirror
	o.write(tree.Dir(), files{"made": "setup"})
	o.ok(tree.MarkSetUp(ctx))
	head := o.commit(tree, files{"both": "ours\n", "dropped": "ours\n"}, start).SHA
	o.ok(o.store.Push(ctx, o.remote, head, "work", ""))
	base := o.push("main", files{"both": "theirs\n", "dropped": gone, "guide": "<<<<<<< example\n=======\n"})
	o.fetch()

	layout := layoutOf("work", head)
	merged, conflicts, err := m.Merge(ctx, head, base)
	o.ok(err)
	layout.Content = merged
	tree, err = m.Checkout(ctx, "item", layout)
	o.ok(err)
	equal(t, "conflicts", conflicts, []string{"both", "dropped"})
	resolution := func(edits files) Resolution {
		got, err := m.Resolution(ctx, head, base, o.commit(tree, edits, head, base).SHA)
		o.ok(err)
		return got
	}
	equal(t, "untouched", resolution(nil), Resolution{Conflicts: conflicts, Marked: []string{"both"}})
	equal(t, "overreaching", resolution(files{"both": "ours\n=======\ntheirs\n", "calm": "1\n"}),
		Resolution{Conflicts: conflicts, Edited: []string{"both", "calm"}, Stray: []string{"calm"}, Marked: []string{"both"}})
	equal(t, "mended", resolution(files{"both": "ours\ntheirs\n", "calm": "0\n"}),
		Resolution{Conflicts: conflicts, Edited: []string{"both"}})

	bundle, err := m.Bundle(ctx, head, tree.Head(), 1<<20)
	o.ok(err)
	other := o.newStore()
	sha, err := other.Unbundle(ctx, o.remote, bundle)
	o.ok(err)
	o.ok(other.Push(ctx, o.remote, sha, "work", head))
	equal(t, "parents", o.git(o.bare, "rev-parse", "work^@"), head+"\n"+base)
}

func TestBundle(t *testing.T) {
	t.Parallel()
	o, ctx := newOrigin(t), t.Context()
	tree, base := o.start(files{"a": "1"})
	sha := o.commit(tree, files{"a": "2"}, base).SHA
	bundle, err := tree.mirror.Bundle(ctx, base, sha, 1<<20)
	o.ok(err)
	path := filepath.Join(t.TempDir(), "change.bundle")
	o.ok(os.WriteFile(path, bundle, 0o600))
	equal(t, "as git reads it", o.sh(o.clone, "git fetch -q '"+path+"' HEAD; git rev-parse FETCH_HEAD"), sha)

	_, err = tree.mirror.Bundle(ctx, base, sha, len(bundle)-1)
	o.is(err, ErrTooLarge)
	other := o.newStore()
	for _, broken := range [][]byte{nil, bundle[:len(bundle)-5]} {
		if _, err := other.Unbundle(ctx, o.remote, broken); err == nil {
			t.Errorf("a bundle cut to %d bytes was accepted", len(broken))
		}
	}
}
