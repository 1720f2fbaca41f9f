package testkit

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/aymanbagabas/go-udiff"
)

// Golden compares text with testdata/name. With UPDATE_GOLDEN=1 it writes the file first.
func Golden(tb testing.TB, name, text string) {
	tb.Helper()
	path := filepath.Join("testdata", name)
	if os.Getenv("UPDATE_GOLDEN") != "" {
		_ = os.MkdirAll("testdata", 0o755) // the write below reports what went wrong
		if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
			tb.Fatal(err)
		}
	}
	want, err := os.ReadFile(path)
	if diff := udiff.Unified(path, "got", string(want), text); err != nil || diff != "" {
		tb.Errorf("if this change is meant, run the test with UPDATE_GOLDEN=1 (%v):\n%s", err, diff)
	}
}
