package patch

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestGitsOwnPatchGivesTheNamesAndCounts(t *testing.T) {
	dir := t.TempDir()
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	git := func(args ...string) string {
		t.Helper()
		cmd := exec.CommandContext(t.Context(), "git", args...)
		cmd.Dir, cmd.Env = dir, []string{"HOME=" + dir, "GIT_CONFIG_NOSYSTEM=1"}
		out, err := cmd.Output()
		must(err)
		return string(out)
	}
	write := func(name, content string) { must(os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600)) }
	git("init", "-q")
	write("古い.txt", "moves as it is\n")
	write("gone", "one\ntwo\n")
	write("link", "was a file\n")
	write("run.sh", "true\n")
	write("q.sql", "-- a comment\nsame\n")
	git("add", "-A")
	before := strings.TrimSpace(git("write-tree"))

	want := []File{
		{Path: "new name.txt", OldPath: "古い.txt", Status: Renamed},
		{Path: "gone", Status: Deleted, OldMode: "100644", Removed: 2},
		{Path: "link", Status: Modified, OldMode: "100644", NewMode: "120000", Added: 1, Removed: 1},
		{Path: "run.sh", Status: Modified, OldMode: "100644", NewMode: "100755"},
		{Path: "q.sql", Status: Modified, Added: 2, Removed: 1},
		{Path: "logo.png", Status: Added, NewMode: "100644", Binary: true},
	}
	git("mv", "古い.txt", "new name.txt")
	git("rm", "-qf", "gone", "link")
	must(os.Symlink("run.sh", filepath.Join(dir, "link")))
	must(os.Chmod(filepath.Join(dir, "run.sh"), 0o700))
	write("q.sql", "++ counter\ndiff --git a/x b/x\nsame\n")
	write("logo.png", "\x00\x01")
	for _, name := range []string{"説明.md", "a b", `say "hi"`, "tab\there", "line\nbreak", `back\slash`, "`code`", " edges "} {
		write(name, name[:1]+" is new\n")
		want = append(want, File{Path: name, Status: Added, NewMode: "100644", Added: 1})
	}
	git("add", "-A")

	got := Files(git("diff", "--cached", "--binary", "--find-renames", before))
	for i := range got {
		got[i].hunks = ""
	}
	for _, file := range want {
		if !slices.Contains(got, file) || len(got) != len(want) {
			t.Errorf("%+v is not one of the %d in %+v", file, len(want), got)
		}
	}
}

func TestLinesThatLookLikeHeadersAndACutAreShown(t *testing.T) {
	file := Files("--- before\n+++ now\n@@ -7,2 +9,2 @@\n same\n--- a comment\n+++ counter\n[cut]")[0]
	want := []Line{
		{Note, 0, 0, "@@ -7,2 +9,2 @@"}, {Same, 7, 9, "same"}, {Removal, 8, 0, "-- a comment"}, {Addition, 0, 10, "++ counter"}, {Note, 0, 0, "[cut]"},
	}
	if got := slices.Collect(file.Lines()); !slices.Equal(got, want) || file.Length() != len(want) {
		t.Errorf("got %d lines, %+v", file.Length(), got)
	}
}
