package pgtest

import (
	"fmt"
	"net"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/atelier-works/factory/internal/testkit"
)

// PgBouncer starts one, with further settings, in front of the database at address. It
// returns the URL that leads through it, on a socket in a directory of the test's own.
func PgBouncer(tb testing.TB, address, settings string) string {
	tb.Helper()
	program := "/usr/sbin/pgbouncer" // which is on root's PATH alone
	if _, err := os.Stat(program); err != nil {
		program = testkit.Program(tb, "pgbouncer")
	}
	// It may run as a user to whom the server's socket is closed.
	cfg, dir := parse(tb, NewLink(tb, address).URL), testkit.Dir(tb)
	file := filepath.Join(dir, "pgbouncer.ini")
	text := fmt.Sprintf("[databases]\n%s = host=%s port=%d user=%s password=%s\n[pgbouncer]\nauth_type = any\nunix_socket_dir = %s\n%s\n",
		cfg.Database, cfg.Host, cfg.Port, cfg.User, cfg.Password, dir, settings)
	if err := os.WriteFile(file, []byte(text), 0o644); err != nil {
		tb.Fatal(err)
	}
	cmd := exec.Command(program, "--quiet", file)
	if os.Getuid() == 0 { // as whom it refuses to run
		const nobody = 65534
		cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
		if err := os.Chown(dir, nobody, nobody); err != nil {
			tb.Fatal(err)
		}
	}
	if err := cmd.Start(); err != nil {
		tb.Fatal(err)
	}
	tb.Cleanup(func() {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
	})
	testkit.Eventually(tb, "PgBouncer to listen", func() bool {
		conn, err := net.Dial("unix", filepath.Join(dir, ".s.PGSQL.6432"))
		return err == nil && conn.Close() == nil
	})
	return urlAt(cfg, "") + "&port=6432&host=" + url.QueryEscape(dir)
}
