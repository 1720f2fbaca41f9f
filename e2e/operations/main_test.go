// Package operations_test runs the built binary the way an operator does.
package operations_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/atelier-works/factory/e2e/rig"
	"github.com/atelier-works/factory/internal/testkit"
)

func TestMain(m *testing.M) { rig.Main(m) }

// runJSON runs a command with --json and decodes what it prints.
func runJSON[T any](d *rig.Daemon, args ...string) (out T) {
	d.T.Helper()
	if err := json.Unmarshal([]byte(d.Run(append(args, "--json")...)), &out); err != nil {
		d.T.Fatalf("factory %s: %v", strings.Join(args, " "), err)
	}
	return out
}

// refused runs a command that has to exit with a code and one line that holds the parts.
func refused(d *rig.Daemon, code int, args []string, parts ...string) {
	d.T.Helper()
	what, result := "factory "+strings.Join(args, " "), d.Try(args...)
	rig.Equal(d.T, "the exit code of "+what, result.Code, code)
	rig.Equal(d.T, "the lines from "+what, strings.Count(result.Stdout+result.Stderr, "\n"), 1)
	rig.Contains(d.T, what, result.Stderr, parts...)
}

func writeFile(d *rig.Daemon, name, text string) string {
	d.T.Helper()
	path := filepath.Join(d.Home, name)
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		d.T.Fatal(err)
	}
	return path
}

// hangUp sends SIGHUP and waits for the log to say the text once more.
func hangUp(d *rig.Daemon, text string) {
	d.T.Helper()
	before := strings.Count(d.Log(), text)
	d.Signal(syscall.SIGHUP)
	testkit.Eventually(d.T, "the log to say "+text, func() bool { return strings.Count(d.Log(), text) > before })
}

func reload(d *rig.Daemon) {
	d.T.Helper()
	d.WriteConfig()
	hangUp(d, "The config is reloaded")
}
