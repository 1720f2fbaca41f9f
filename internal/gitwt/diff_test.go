package gitwt

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"
)

func TestDiffAndPatches(t *testing.T) {
	t.Parallel()
	o, ctx := newOrigin(t), t.Context()
	moved := strings.Repeat("moved\n", 9)
	tree, base := o.start(files{"code": "1\n2\n3", "from": moved, "gone": "x\n", "kind": "file\n", "a b/c b/d": "\x00a"})
	m := tree.mirror
	sha := o.commit(tree, files{
		"code": "1\ndiff --git a/x b/x\n3", "from": gone, "to\n\"ü": moved, "gone": gone, "kind": "-> code",
		"a b/c b/d": "\x00b", "empty": "", "late": strings.Repeat("x", 9000) + "\x00\x00\xff\n",
	}, base).SHA

	diff, err := m.Diff(ctx, base, sha)
	o.ok(err)
	var got []string
	for _, f := range diff {
		got = append(got, fmt.Sprintf("%s %s>%s +%d -%d %t", f.Status, f.OldPath, f.Path, f.Added, f.Deleted, f.Binary))
	}
	equal(t, "files", got, []string{
		"modified a b/c b/d>a b/c b/d +0 -0 true", "modified code>code +1 -1 false", "added empty>empty +0 -0 false",
		"deleted gone>gone +0 -1 false", "modified kind>kind +1 -1 false", "added late>late +1 -0 false",
		"renamed from>to\n\"ü +0 -0 false",
	})
	equal(t, "lines", slices.Collect(diff[1].Lines()), []Line{{1, 1, "1"}, {2, 0, "2"}, {0, 2, "diff --git a/x b/x"}, {3, 3, "3"}})
	equal(t, "the hunk's place", []int{diff[1].Hunks[0].NewStart, diff[1].Hunks[0].NewLines}, []int{1, 3})
	diff, err = m.Diff(ctx, base, base)
	o.ok(err)
	equal(t, "files without a change", len(diff), 0)

	text, err := m.Patch(ctx, base, sha, 300)
	o.ok(err)
	if len(text) > 400 || !strings.HasPrefix(text, "diff --git") || !strings.HasSuffix(text, "left out.]\n") {
		t.Errorf("cut patch = %q", text)
	}
	o.is(m.FullPatch(ctx, base, sha, 300, func(string) {}), ErrTooLarge)
	var full string
	o.ok(m.FullPatch(ctx, base, sha, 1<<20, func(lines string) { full += lines }))
	o.write(o.clone, files{"../patch": full})
	equal(t, "applied", o.sh(o.clone, "git apply --index ../patch; git write-tree"), o.git(m.dir, "rev-parse", sha+"^{tree}"))
}

func TestADiffOfManyPiecesKeepsEveryLineAndItsNumber(t *testing.T) {
	t.Parallel()
	const count = 100_000
	var numbers strings.Builder
	for n := range count {
		fmt.Fprintln(&numbers, n+1)
	}
	long := strings.Repeat("x", 3*pieceBytes)
	o := newOrigin(t)
	tree, base := o.start(files{"README": "x\n"})
	diff, err := tree.mirror.Diff(t.Context(), base, o.commit(tree, files{"a": numbers.String(), "b": long}, base).SHA)
	o.ok(err)
	right := 0
	for line := range diff[0].Lines() {
		if line.IsAdded() && line.Text == strconv.Itoa(line.New) {
			right++
		}
	}
	equal(t, "lines counted, and lines at their numbers", []int{diff[0].Added, right}, []int{count, count})
	equal(t, "the long line is whole", slices.Equal(slices.Collect(diff[1].Lines()), []Line{{0, 1, long}}), true)
}

// largeChange changes 50,000 lines in 250 files.
func largeChange(b *testing.B) (m *Mirror, base, sha string) {
	b.Helper()
	version := func(name string) files {
		all := files{}
		for file := range 250 {
			var text strings.Builder
			for line := range 100 {
				fmt.Fprintf(&text, "\t%s%d := compute(ctx, key, %d) // an ordinary line\n", name, line, file)
			}
			all[fmt.Sprintf("pkg%d/file.go", file)] = text.String()
		}
		return all
	}
	o := newOrigin(b)
	base, sha = o.push("main", version("before")), o.push("main", version("after"))
	b.ReportAllocs()
	return o.fetch(), base, sha
}

func BenchmarkDiff(b *testing.B) {
	m, base, sha := largeChange(b)
	for b.Loop() {
		if diff, err := m.Diff(b.Context(), base, sha); err != nil || len(diff) != 250 {
			b.Fatal(len(diff), err)
		}
	}
}

func BenchmarkFetchAndCheckout(b *testing.B) {
	o := newOrigin(b)
	tree, _ := o.start(files{"a": ""})
	for b.Loop() {
		o.ok(o.store.RemoveTree("item"))
		head, err := o.fetch().Head(b.Context(), "main")
		o.ok(err)
		tree, err = tree.mirror.Checkout(b.Context(), "item", layoutOf("b", head))
		o.ok(err)
	}
}
