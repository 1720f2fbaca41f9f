package gitwt

import (
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"github.com/atelier-works/factory/internal/testkit"
)

func TestGitDiesWithTheDaemon(t *testing.T) {
	t.Parallel()
	const variable = "GITWT_TEST_DAEMON_DIR"
	if dir := os.Getenv(variable); dir != "" {
		store, err := NewStore(dir)
		if err != nil {
			t.Fatal(err)
		}
		store.program = filepath.Join(dir, "git")
		_, err = store.run(t.Context(), dir, command{args: []string{"fetch"}})
		t.Fatalf("git ended before the daemon: %v", err)
	}
	o, dir := &origin{TB: t}, t.TempDir()
	// This git holds a pipe open for as long as it lives.
	o.sh(dir, `printf '#!/bin/sh\nexec > alive\ntouch started\nexec sleep 120\n' > git; chmod +x git; mkfifo alive`)
	daemon := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
	daemon.Env = append(os.Environ(), variable+"="+dir)
	o.ok(daemon.Start())
	alive, err := os.OpenFile(filepath.Join(dir, "alive"), os.O_RDONLY|syscall.O_NONBLOCK, 0)
	o.ok(err)
	defer alive.Close()
	testkit.Eventually(t, "git to start", func() bool { return exists(filepath.Join(dir, "started")) })

	o.ok(daemon.Process.Signal(syscall.SIGKILL))
	_ = daemon.Wait()
	o.ok(alive.SetReadDeadline(time.Now().Add(30 * time.Second)))
	_, err = io.ReadAll(alive)
	o.ok(err)
}
