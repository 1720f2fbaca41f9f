package sandbox

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

func TestAutoPrefersBubblewrap(t *testing.T) {
	f := newFixture(t, Options{Mode: Auto})
	if f.Mode() != Bubblewrap || !f.CanRunCommands() {
		t.Errorf("auto chose %s, because of %q", f.Mode(), f.Rejected())
	}
}

func TestBubblewrapThatIsDenied(t *testing.T) {
	const complaint = "bwrap: No permissions to create new namespace"
	bin := t.TempDir()
	write(t, bin+"/bwrap", "#!/bin/sh\necho '"+complaint+"' >&2\nexit 1\n")
	t.Setenv("PATH", bin+":"+os.Getenv("PATH"))

	_, err := Open(t.Context(), Options{Mode: Bubblewrap, TempDir: t.TempDir()})
	wantError(t, err, complaint, bubblewrapRemedy)

	f := newFixture(t, Options{Mode: Auto})
	want := None
	if landlockVersion() >= 2 {
		want = Landlock
	}
	if f.Mode() != want || f.CanRunCommands() != (want == Landlock) {
		t.Errorf("auto chose %s, want %s", f.Mode(), want)
	}
	if !strings.Contains(f.Describe(), bubblewrapRemedy) || !strings.Contains(f.Rejected()[0], complaint) {
		t.Errorf("the choice is explained as %q and %q", f.Describe(), f.Rejected())
	}
}

func TestShellRefusesWhenAutoFoundNothing(t *testing.T) {
	f := newFixture(t, Options{Mode: None})
	f.prints(t, "echo chosen", "chosen")
	f.fellBack = true
	_, err := f.Shell(t.Context(), f.spec, "true")
	wantError(t, err, "no sandbox works here")
}

func TestBadOptionsNameTheSetting(t *testing.T) {
	for want, opts := range map[string]Options{
		"sandbox.mode":              {Mode: "docker"},
		"sandbox.allow_hosts":       {AllowHosts: []string{"https://example.com/"}},
		"take it off the list":      {ReadPaths: []string{t.TempDir() + "/missing"}},
		"each run has its own /tmp": {ReadPaths: []string{"/tmp"}},
	} {
		opts.TempDir = t.TempDir()
		_, err := Open(t.Context(), opts)
		wantError(t, err, want)
	}
}

func TestOpenClearsOnlyAbandonedScratch(t *testing.T) {
	dir := t.TempDir()
	live, err := newScratch(dir)
	must(t, err)
	defer live.remove()
	abandoned := filepath.Dir(write(t, dir+"/"+scratchPrefix+"1/file", ""))
	other := filepath.Dir(write(t, dir+"/other/file", ""))
	for _, path := range []string{live.dir, abandoned, other} {
		must(t, os.Chtimes(path, time.Time{}, time.Now().Add(-time.Hour)))
	}
	_, err = Open(t.Context(), Options{Mode: None, TempDir: dir})
	must(t, err)
	if !exists(live.dir) || exists(abandoned) || !exists(other) {
		t.Errorf("kept: live %t, abandoned %t, other %t", exists(live.dir), exists(abandoned), exists(other))
	}
}

// BenchmarkRun times a command that does nothing. What a mode takes beyond
// "bare" is what it adds to a run.
func BenchmarkRun(b *testing.B) {
	b.Run("bare", func(b *testing.B) {
		for b.Loop() {
			must(b, exec.Command("true").Run())
		}
	})
	for _, mode := range []string{None, Landlock, Bubblewrap} {
		b.Run(mode, func(b *testing.B) {
			f := newFixture(b, Options{Mode: mode})
			f.spec.Path = "true"
			for b.Loop() {
				_, err := f.Run(b.Context(), f.spec)
				must(b, err)
			}
		})
	}
}
