package embedded_test

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/atelier-works/factory/internal/db/embedded"
	"github.com/atelier-works/factory/internal/testkit"
)

// TestMain doubles as a daemon for tests to kill: it runs a server and prints its URL.
func TestMain(m *testing.M) {
	dir := os.Getenv("EMBEDDED_TEST_DIR")
	if dir == "" {
		os.Exit(m.Run())
	}
	server, err := embedded.StartScratch(context.Background(), dir, slog.New(slog.DiscardHandler))
	if err != nil {
		fmt.Println(err)
		os.Exit(1)
	}
	fmt.Println(server.URL().Reveal())
	_, _ = io.Copy(io.Discard, os.Stdin)
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func start(t *testing.T, dir string) *embedded.Server {
	t.Helper()
	server, err := embedded.Start(t.Context(), dir, slog.New(slog.DiscardHandler))
	must(t, err)
	t.Cleanup(func() { must(t, server.Stop()) })
	return server
}

// ask returns a statement's one value, or the error as text.
func ask(t *testing.T, address, statement string) (answer string) {
	t.Helper()
	conn, err := pgx.Connect(t.Context(), address)
	if err == nil {
		defer conn.Close(t.Context())
		err = conn.QueryRow(t.Context(), statement).Scan(&answer)
	}
	if err != nil && !errors.Is(err, pgx.ErrNoRows) {
		return err.Error()
	}
	return answer
}

func expect(t *testing.T, address, statement, want string) {
	t.Helper()
	if got := ask(t, address, statement); !strings.HasSuffix(got, want) || want == "" && got != "" {
		t.Fatalf("%s: got %q, want %q", statement, got, want)
	}
}

const (
	writeNote = "CREATE TABLE notes AS SELECT 'kept' AS body"
	readNote  = "SELECT body FROM notes"
)

func pidFile(dir string) string { return filepath.Join(dir, "server", "data", "postmaster.pid") }

func serverPID(t *testing.T, dir string) int {
	t.Helper()
	text, err := os.ReadFile(pidFile(dir))
	must(t, err)
	pid, err := strconv.Atoi(strings.Fields(string(text))[0])
	must(t, err)
	return pid
}

func TestOneServerThroughItsLife(t *testing.T) {
	t.Parallel()
	closed := t.TempDir()
	must(t, os.Chmod(closed, 0o700))
	dir := filepath.Join(closed, strings.Repeat("long, ", 25))
	server := start(t, dir)
	address := server.URL().Reveal()
	expect(t, address, writeNote, "")

	t.Log("It is private and durable.")
	expect(t, address, "SELECT concat_ws('/', current_setting('fsync'), current_setting('listen_addresses'), "+
		"current_setting('server_encoding'))", "on//UTF8")
	expect(t, strings.Replace(address, server.Password().Reveal(), "guess", 1), readNote, "(SQLSTATE 28P01)")
	for path, want := range map[string]os.FileMode{closed: 0o700, filepath.Join(dir, "password"): 0o600} {
		if info, err := os.Stat(path); err != nil || info.Mode().Perm() != want {
			t.Errorf("%s: %v, %v", path, info, err)
		}
	}
	if group, _ := syscall.Getpgid(serverPID(t, dir)); group == syscall.Getpgrp() {
		t.Error("Ctrl-C would reach the server")
	}
	if _, err := embedded.Start(t.Context(), dir, slog.New(slog.DiscardHandler)); !strings.Contains(fmt.Sprint(err), "in use by another factory") {
		t.Fatalf("a second Start: %v", err)
	}

	t.Log("It comes back when it dies.")
	first := serverPID(t, dir)
	must(t, syscall.Kill(first, syscall.SIGKILL))
	testkit.Eventually(t, "a new server", func() bool { return ask(t, address, readNote) == "kept" && serverPID(t, dir) != first })
	must(t, server.Stop())

	t.Log("It survives a lost password, and a lock file that names a living process.")
	must(t, os.Remove(filepath.Join(dir, "password")))
	must(t, os.WriteFile(pidFile(dir), []byte("1\n"), 0o600))
	server = start(t, dir)
	expect(t, server.URL().Reveal(), readNote, "kept")
	must(t, server.Stop())

	t.Log("It leaves the data of another version alone.")
	must(t, os.WriteFile(filepath.Join(dir, "server", "data", "PG_VERSION"), []byte("99\n"), 0o600))
	if _, err := embedded.Start(t.Context(), dir, slog.New(slog.DiscardHandler)); !strings.Contains(fmt.Sprint(err), "PostgreSQL 99, which is not installed; run") {
		t.Errorf("Start: %v", err)
	}
}

// daemon runs TestMain's other half as an ordinary user, and returns its URL
// and a function that kills it.
func daemon(t *testing.T, dir string) (address string, kill func()) {
	t.Helper()
	cmd := exec.Command(filepath.Join(dir, "daemon"))
	cmd.Env = append(os.Environ(), "EMBEDDED_TEST_DIR="+filepath.Join(dir, "db"))
	if os.Geteuid() == 0 {
		const nobody = 65534
		must(t, os.Chown(dir, nobody, nobody))
		cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
	}
	_, err := cmd.StdinPipe()
	must(t, err)
	out, err := cmd.StdoutPipe()
	must(t, err)
	must(t, cmd.Start())
	kill = func() { _, _ = cmd.Process.Kill(), cmd.Wait() }
	t.Cleanup(kill)
	line, _ := bufio.NewReader(out).ReadString('\n')
	return strings.TrimSpace(line), kill
}

func TestServerEndsWithAKilledParent(t *testing.T) {
	dir := testkit.Dir(t)
	self, err := os.Executable()
	must(t, err)
	binary, err := os.ReadFile(self)
	must(t, err)
	must(t, os.WriteFile(filepath.Join(dir, "daemon"), binary, 0o755))
	t.Parallel() // only now: a fork during the write would leave the copy busy

	address, kill := daemon(t, dir)
	expect(t, address, writeNote, "")
	kill()
	address, kill = daemon(t, dir)
	expect(t, address, readNote, "kept")
	kill()
	testkit.Eventually(t, "the server to stop", func() bool {
		_, err := os.Stat(pidFile(filepath.Join(dir, "db")))
		return os.IsNotExist(err)
	})
}
