// Package testkit gives tests the real parts that they run against. Only tests
// import it.
package testkit

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"
	"time"
)

// Root returns the top of the checkout.
func Root() string {
	_, file, _, _ := runtime.Caller(0)
	return filepath.Join(filepath.Dir(file), "..", "..")
}

// Pinned returns the path of a file in one of the pinned npm packages, such as
// "@octokit/openapi/generated/api.github.com.json".
func Pinned(tb testing.TB, name string) string {
	tb.Helper()
	path, err := filepath.EvalSymlinks(filepath.Join(Root(), "tools", "node_modules", name))
	if err != nil {
		tb.Fatalf("%s is not installed: run ./scripts/test once to install it", name)
	}
	return path
}

// Claude returns the path of the project's own pinned copy of Claude Code.
func Claude(tb testing.TB) string {
	tb.Helper()
	return Pinned(tb, ".bin/claude")
}

// Codex returns the path of the project's own pinned copy of Codex, as npm puts it on PATH.
func Codex(tb testing.TB) string {
	tb.Helper()
	return Pinned(tb, ".bin/codex")
}

// Program returns the path of a system program that a test needs.
func Program(tb testing.TB, name string) string {
	tb.Helper()
	path, err := exec.LookPath(name)
	if err != nil {
		tb.Fatalf("%s is not on PATH: run ./scripts/test once to install it", name)
	}
	return path
}

// Dir is like tb.TempDir, but other users may pass through it. As root,
// PostgreSQL runs as another user and has to reach its files.
func Dir(tb testing.TB) string {
	tb.Helper()
	dir, err := os.MkdirTemp("", "factory-test-") //nolint:usetesting // tb.TempDir is closed to other users
	if err == nil {
		err = os.Chmod(dir, 0o711)
	}
	if err != nil {
		tb.Fatal(err)
	}
	tb.Cleanup(func() { _ = os.RemoveAll(dir) })
	return dir
}

// WithoutRegistryCredentials keeps a test that pulls an image away from the developer's own logins.
func WithoutRegistryCredentials(tb testing.TB) {
	tb.Helper()
	for _, name := range []string{"HOME", "DOCKER_CONFIG", "REGISTRY_AUTH_FILE", "XDG_RUNTIME_DIR", "XDG_CONFIG_HOME"} {
		tb.Setenv(name, tb.TempDir())
	}
}

// patience is long because it only ever runs out in a test that is failing.
const patience = 5 * time.Minute

// Eventually waits until met reports true.
func Eventually(tb testing.TB, what string, met func() bool) {
	tb.Helper()
	for began := time.Now(); !met(); {
		waited := time.Since(began)
		if waited > patience {
			tb.Fatalf("still waiting for %s after %s", what, patience)
		}
		// Looking costs processor time that the other tests need, so a long wait looks less often.
		time.Sleep(min(10*time.Millisecond+waited/4, 400*time.Millisecond))
	}
}
