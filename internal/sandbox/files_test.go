package sandbox

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"

	"github.com/atelier-works/factory/internal/testkit"
)

const madeUpSecret = "made-up-secret"

func TestSecretFilesAreUnreadable(t *testing.T) {
	for _, mode := range confining(t) {
		t.Run(mode, func(t *testing.T) {
			root := t.TempDir()
			t.Setenv("HOME", root+"/operator")
			public := write(t, root+"/public", "public")
			secrets := []string{
				write(t, root+"/operator/.ssh/key", madeUpSecret),
				write(t, root+"/state/password", madeUpSecret),
				write(t, root+"/state/other-worktree/file", madeUpSecret),
				write(t, root+"/settings/token", madeUpSecret),
				write(t, t.TempDir()+"/elsewhere", madeUpSecret),
			}
			must(t, os.Symlink(root+"/settings", root+"/link"))
			f := newFixtureAt(t, root, Options{
				Mode: mode, ReadPaths: []string{root}, Hidden: []string{root + "/link/token", root + "/late"},
			})
			secrets = append(secrets, write(t, root+"/late", madeUpSecret), root+"/link/token")
			objects := write(t, f.state+"/mirror/objects", "objects")
			f.spec.ReadPaths = []string{f.state + "/mirror"}

			f.prints(t, "cat "+public+" "+objects, "publicobjects")
			for _, path := range secrets {
				f.fails(t, fmt.Sprintf("grep . %[1]s || { ln -sf %[1]s soft; grep . soft; } || ln %[1]s hard", path))
			}
			f.fails(t, "ls "+f.state+" | grep password")
		})
	}
}

func TestSettingsClosedToOthersAreUnreadable(t *testing.T) {
	for _, mode := range confining(t) {
		t.Run(mode, func(t *testing.T) {
			etc := t.TempDir()
			write(t, etc+"/passwd", "public")
			must(t, os.Chmod(write(t, etc+"/shadow", madeUpSecret), 0o640))
			write(t, etc+"/private/key", madeUpSecret)
			must(t, os.Chmod(etc+"/private", 0o710))
			must(t, os.Chmod(etc, 0o755))
			f := newFixture(t, Options{Mode: mode, ReadPaths: []string{etc}, Hidden: privateSettings(etc)})
			f.prints(t, "cat "+etc+"/passwd", "public")
			f.fails(t, "grep . "+etc+"/shadow "+etc+"/private/key")
		})
	}
}

func TestOtherProcessesAreUnreadable(t *testing.T) {
	for _, mode := range confining(t) {
		t.Run(mode, func(t *testing.T) {
			// The other run has no more capabilities than this one, so only the mode guards it.
			neighbour := newFixture(t, Options{Mode: mode})
			marker := startHoldingSecret(t, neighbour)
			plain := exec.CommandContext(t.Context(), "sleep", "600")
			plain.Env = []string{"TOKEN=" + madeUpSecret}
			must(t, plain.Start())
			t.Cleanup(func() { _ = plain.Wait() })

			f := newFixture(t, Options{Mode: mode})
			for _, pid := range append(processesWith(marker), plain.Process.Pid, os.Getpid()) {
				f.fails(t, fmt.Sprintf(": < /proc/%[1]d/environ || : < /proc/%[1]d/mem || ls /proc/%[1]d/cwd/", pid))
			}
			f.fails(t, ": < /proc/$PPID/mem || : < /proc/$PPID/environ")
			f.prints(t, "grep -E 'CapEff|CapPrm|NoNewPrivs' /proc/self/status | cut -f2 | xargs",
				"0000000000000000 0000000000000000 1")
			if mode == Bubblewrap || landlockVersion() >= 6 {
				f.fails(t, fmt.Sprintf("kill -0 %d", plain.Process.Pid))
				f.prints(t, "kill -KILL $PPID 2>/dev/null || true; echo supervised", "supervised")
			}
		})
	}
}

// startHoldingSecret starts a run that lasts as long as the test.
func startHoldingSecret(t *testing.T, f *fixture) (marker string) {
	t.Helper()
	marker = newMarker()
	spec := f.spec
	spec.Env = []string{"TOKEN=" + madeUpSecret}
	done := make(chan struct{})
	go func() {
		defer close(done)
		_, _ = f.Shell(t.Context(), spec, "exec sleep "+marker)
	}()
	t.Cleanup(func() { <-done })
	testkit.Eventually(t, "the other run", func() bool { return len(processesWith(marker)) > 0 })
	return marker
}

func TestEnvironmentIsAllowListed(t *testing.T) {
	for _, mode := range everyMode(t) {
		t.Run(mode, func(t *testing.T) {
			t.Setenv("GITHUB_TOKEN", madeUpSecret)
			t.Setenv("PIP_INDEX_URL", "https://user:"+madeUpSecret+"@pypi.example/simple")
			t.Setenv("HTTPS_PROXY", "http://user:"+madeUpSecret+"@proxy.example")
			t.Setenv("GOPROXY", "https://go.example")
			t.Setenv("TZ", "Asia/Tokyo")
			f := newFixture(t, Options{Mode: mode})
			f.spec.Env = []string{"TZ=UTC", "GIVEN=two words"}
			if env := f.succeeds(t, "env"); strings.Contains(env, madeUpSecret) {
				t.Errorf("the secret is in:\n%s", env)
			}
			f.prints(t, `echo "$TZ,$GIVEN,$GOPROXY,$HOME,$GOCACHE"`,
				"UTC,two words,https://go.example,"+f.spec.Home+","+f.spec.Cache+"/go-build")
		})
	}
}

func TestInheritedDescriptorsStayOutside(t *testing.T) {
	for _, mode := range everyMode(t) {
		t.Run(mode, func(t *testing.T) {
			file, err := os.Open(write(t, t.TempDir()+"/secret", madeUpSecret))
			must(t, err)
			defer file.Close()
			inherited, err := syscall.Dup(int(file.Fd())) // not closed on exec
			must(t, err)
			defer syscall.Close(inherited)
			newFixture(t, Options{Mode: mode}).fails(t, fmt.Sprintf("cat <&%d || : <&3", inherited))
		})
	}
}

func TestWritesStayInside(t *testing.T) {
	for _, mode := range confining(t) {
		t.Run(mode, func(t *testing.T) {
			shown, unseen, output := t.TempDir(), t.TempDir(), t.TempDir()
			f := newFixture(t, Options{Mode: mode, ReadPaths: []string{shown}})
			mirror := write(t, f.state+"/mirror/config", "kept")
			f.spec.ReadPaths, f.spec.WritePaths = []string{mirror}, []string{output}

			f.succeeds(t, `mkdir a b; touch a/file ~/file "$TMPDIR/first-run" `+output+`/file; mv a/file b; mkdir "$GOCACHE"`)
			f.fails(t, `test -e "$TMPDIR/first-run"`)
			f.fails(t, "touch "+shown+"/new")
			f.fails(t, "echo changed > "+mirror)
			f.shell(t, "touch "+unseen+"/new "+f.state+"/new") // bubblewrap's own /tmp may take these
			if exists(unseen+"/new") || exists(f.state+"/new") || !exists(f.spec.Dir+"/b/file") {
				t.Error("a file did not end up where it should")
			}

			f.spec.ReadOnly = true
			f.prints(t, "touch ~/again; ls b", "file")
			f.fails(t, "touch new || rm b/file")
			if left, _ := os.ReadDir(f.tempDir); len(left) > 0 {
				t.Errorf("temporary files are left: %v", left)
			}
		})
	}
}

func TestPlantedLinksShowNothing(t *testing.T) {
	for _, mode := range confining(t) {
		t.Run(mode, func(t *testing.T) {
			f := newFixture(t, Options{Mode: mode})
			password := write(t, f.state+"/password", madeUpSecret)
			f.succeeds(t, "ln -s "+password+" .git; ln -s "+password+" ~/image.png")
			f.fails(t, "cat .git")

			f.spec.ReadPaths = []string{f.spec.Home + "/image.png"}
			_, err := f.Shell(t.Context(), f.spec, "cat ~/image.png")
			wantError(t, err, "image.png is a symbolic link")
		})
	}
}

func TestPathsThroughLinksWork(t *testing.T) {
	for _, mode := range confining(t) {
		t.Run(mode, func(t *testing.T) {
			link := t.TempDir() + "/link"
			must(t, os.Symlink(t.TempDir(), link))
			f := newFixtureAt(t, link, Options{Mode: mode})
			f.prints(t, "echo here > "+f.spec.Dir+"/file; cat file; touch ~/file", "here")
		})
	}
}
