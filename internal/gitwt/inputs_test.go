package gitwt

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"golang.org/x/sys/unix"
)

// recordsReads is false on a file system that is mounted noatime.
func (o *origin) recordsReads() bool {
	o.Helper()
	probe := filepath.Join(o.clone, ".git", "HEAD")
	o.ok(os.Chtimes(probe, time.Unix(0, 0), time.Time{}))
	_, err := os.ReadFile(probe)
	o.ok(err)
	var stat unix.Stat_t
	o.ok(unix.Lstat(probe, &stat))
	return stat.Atim.Sec != 0
}

func TestSetupDependsOnWhatItReadOrWrote(t *testing.T) {
	t.Parallel()
	o, ctx := newOrigin(t), t.Context()
	tree, base := o.start(files{
		"schema": "1", "later": "1", "code": "1", "lock": "1", "stale": "1", "link": "-> schema", "deps.txt": "1",
		"db/1.sql": "1", "db/2.sql": "1", "db/README.md": "1", "src/version.py": "1", "src/app.py": "1",
	})
	for _, setup := range []string{"cat link deps.txt db/*.sql src/version.py; echo 2 > lock; rm stale; echo > made", "cat later"} {
		o.ok(tree.WatchReads(ctx))
		o.sh(tree.Dir(), setup)
		o.ok(tree.MarkSetUp(ctx))
	}
	seen := o.recordsReads()
	for name, want := range map[string]bool{
		"schema": seen, "later": seen, "link": true, "lock": true, "stale": true, "made": true, "code": false, "new.txt": false,
		"db/3.sql": seen, "db/new.md": false, "src/new.py": false,
	} {
		equal(t, name, tree.SetupDependsOn([]string{name}), want)
	}
	equal(t, "unchanged", o.commit(tree, nil, base).Unchanged, true)
}
