package demo

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"testing"

	"github.com/atelier-works/factory/internal/daemon"
)

func TestStateDirThatHoldsAnythingIsLeftAlone(t *testing.T) {
	dir := t.TempDir()
	file := filepath.Join(dir, "notes")
	if err := os.WriteFile(file, []byte("mine"), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, stateDir := range []string{dir, file} {
		err := Run(t.Context(), Options{Auto: true, StateDir: stateDir, Out: io.Discard})
		_, refused := errors.AsType[*daemon.SetupError](err)
		if kept, _ := os.ReadFile(file); !refused || string(kept) != "mine" {
			t.Fatalf("with %s: got %v, and the file holds %q", stateDir, err, kept)
		}
	}
}
