package workspace

import (
	"crypto/rand"
	"os"
	"testing"

	"github.com/atelier-works/factory/internal/gitwt"
)

func TestOnlyATreeThatMakesEnoughRoomIsGivenUp(t *testing.T) {
	t.Parallel()
	state := t.TempDir()
	f := &fixture{t: t, Spaces: &Spaces{Dir: t.TempDir()}}
	var err error
	f.Git, err = gitwt.NewStore(state + "/git")
	f.ok(err)
	names := []string{"item-1", "item-2", "item-3", "item-4"}
	for i, name := range names {
		content := make([]byte, (i+1)<<20)
		_, _ = rand.Read(content) // so that no file system compresses it
		f.ok(os.MkdirAll(f.inTree(name, ""), 0o700))
		f.ok(os.WriteFile(f.inTree(name, "edits"), content, 0o600))
	}
	leftAfter := func(missing int64) (left []string) {
		f.ok(f.freeOneTree(missing))
		for _, name := range names {
			if exists(f.inTree(name, "edits")) {
				left = append(left, name)
			}
		}
		return left
	}
	equal(t, "what is left when none would do", leftAfter(5<<20), names)
	f.take("item-2", 0)
	equal(t, "what is left when the second is in use", leftAfter(2<<20), []string{"item-1", "item-2", "item-4"})
}
