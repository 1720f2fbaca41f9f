package gitwt

import (
	"os"
	"path/filepath"
	"testing"
)

func TestAStartRemovesTheScratchFilesOfAKilledProcess(t *testing.T) {
	t.Parallel()
	o, dir := newOrigin(t), t.TempDir()
	o.ok(os.MkdirAll(filepath.Join(dir, "scratch", "left", "behind"), 0o700))
	_, err := NewStore(dir)
	o.ok(err)
	left, err := os.ReadDir(filepath.Join(dir, "scratch"))
	o.ok(err)
	equal(t, "scratch files", len(left), 0)
}
