package gitwt

import "testing"

func TestWhatACheckLeaves(t *testing.T) {
	t.Parallel()
	o, ctx := newOrigin(t), t.Context()
	tree, base := o.start(files{
		"code": "base", "lock": "base", "dropped": "base", "run.bat": "a\n", ".gitattributes": "*.bat eol=crlf", ".gitignore": "deps/\n*.log",
	})
	o.write(tree.Dir(), files{"lock": "setup", "made": "setup", "deps/a": "setup"})
	o.ok(tree.MarkSetUp(ctx))

	o.write(tree.Dir(), files{"lock": "check", "made": "check", "dropped": gone, "new": "check", "run.bat": "a\n"})
	rewritten, err := tree.Rewritten(ctx)
	o.ok(err)
	equal(t, "rewritten without an edit that counts", rewritten, "")

	o.write(tree.Dir(), files{"code": "formatted", "deps/b": "check", "out.log": "check"})
	rewritten, err = tree.Rewritten(ctx)
	o.ok(err)
	equal(t, "rewritten", o.changed(base, rewritten), []string{"code"})
	ignored, err := tree.Ignored(ctx)
	o.ok(err)
	equal(t, "ignored", ignored, []string{"deps/b", "out.log"})

	o.ok(tree.Restore(ctx))
	o.holds(tree.Dir(), files{"code": "base", "lock": "setup", "made": "setup", "dropped": "base", "run.bat": "a\r\n", "new": "check"})
}

func TestGraft(t *testing.T) {
	t.Parallel()
	o := newOrigin(t)
	base := o.push("main", files{"code": "1", "test/old": "1", "test/edited": "1", "test/same": "1", "fixture": "1"})
	o.write(o.clone, files{"fixture": gone})
	head := o.push("main", files{"code": "2", "test/old": gone, "test/edited": "2", "test/new": "2", "fixture/a": "2"})
	grafted, err := o.fetch().Graft(t.Context(), base, head, []string{"test/same", "test/old", "test/new", "test/edited", "fixture/a", "absent"})
	o.ok(err)
	equal(t, "what the graft lacks", o.changed(grafted, head), []string{"code"})
}
