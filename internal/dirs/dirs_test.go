package dirs_test

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"strings"
	"testing"

	"github.com/atelier-works/factory/internal/dirs"
)

func sh(t *testing.T, dir, script string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), "sh", "-ec", script)
	cmd.Dir = dir
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", script, err, out)
	}
	return strings.TrimSpace(string(out))
}

// newDir makes "in", which holds a link to its neighbour "out".
func newDir(t *testing.T) (root, in string) {
	t.Helper()
	root = t.TempDir()
	sh(t, root, "mkdir -p in/sub out; echo a > in/sub/a; echo needle > out/o; ln -s ../out in/link; mkfifo in/pipe")
	return root, root + "/in"
}

func TestCopy(t *testing.T) {
	root, in := newDir(t)
	sh(t, in, "chmod 750 sub/a; touch -t 200101010000 sub/a")
	if err := dirs.Copy(t.Context(), in, root+"/copy"); err != nil {
		t.Fatal(err)
	}
	const list = "find . ! -type d -printf '%p %y %m %n %T@ %l\n' | sort"
	if got, want := sh(t, root+"/copy", list), sh(t, in, list); got != want {
		t.Errorf("the copy holds\n%s\nwant\n%s", got, want)
	}
	if got := sh(t, root, "echo b > copy/sub/a; cat in/sub/a"); got != "a" {
		t.Errorf("an edit of the copy reached the original: %q", got)
	}
	if err := dirs.Copy(t.Context(), root+"/absent", root+"/other"); !strings.Contains(fmt.Sprint(err), "No such file") {
		t.Errorf("without an original: %v", err)
	}
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	if err := dirs.Copy(cancelled, in, root+"/other"); !errors.Is(err, context.Canceled) {
		t.Errorf("when cancelled: %v", err)
	}
}

func TestUnlockAndRemoveFollowNoLink(t *testing.T) {
	root, in := newDir(t)
	sh(t, root, "chmod 0 in/sub/a in/sub out/o; chmod 555 out")
	dirs.Unlock(in)
	if got := sh(t, root, "stat -c %a in/sub in/sub/a out out/o | xargs"); got != "700 400 555 0" {
		t.Errorf("modes = %s", got)
	}
	sh(t, root, "chmod 755 out; chmod 0 in/sub in")
	if err := errors.Join(dirs.Remove(in), dirs.Remove(in)); err != nil {
		t.Fatal(err)
	}
	if got := sh(t, root, "find . | xargs"); got != ". ./out ./out/o" {
		t.Errorf("what is left = %s", got)
	}
}

func TestMeasure(t *testing.T) {
	for script, changes := range map[string]bool{
		"echo more >> sub/a": true, "rm sub/a": true, "mv sub/a sub/b": true, "mkdir new": true, "ln -sfn elsewhere link": true,
		"touch -r sub/a ../then; echo b > sub/a; touch -r ../then sub/a": true,
		"cat sub/a; cp -a . ../copy":                                     false,
		"echo more >> link/o":                                            false,
	} {
		root, in := newDir(t)
		sh(t, root, `until touch now; [ -n "$(find now -newer in/sub/a)" ]; do :; done`) // the file system's clock ticks coarsely
		before := dirs.Measure(in, root+"/absent")
		if sh(t, in, script); (dirs.Measure(in).Stamp != before.Stamp) != changes {
			t.Errorf("%s: want a new stamp: %t", script, changes)
		}
	}
	_, in := newDir(t)
	sh(t, in, "head -c 1000000 /dev/urandom | tee link/large > large; truncate -s 1G sparse; sync large")
	if got := dirs.Measure(in).Bytes; got < 1e6 || got >= 2e6 {
		t.Errorf("Bytes = %d, want those of one large file", got)
	}
}

func TestMention(t *testing.T) {
	for script, want := range map[string]bool{
		":": false, "echo needle > sub/b": true, "ln -s /a/needle/b other": true,
		"head -c 262141 /dev/zero > b; printf needle >> b": true, // across two reads
		"head -c 600000 /dev/zero > b; printf needl >> b":  false,
	} {
		_, in := newDir(t)
		sh(t, in, script)
		if got, err := dirs.Mention("needle", t.TempDir(), in); err != nil || got != want {
			t.Errorf("%s: %t, %v", script, got, err)
		}
	}
}
