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
		"main.go": "1", "main_test.go": "1", "docs/example.go": "1",
	})
	for _, setup := range []string{"cat link main.go deps.txt db/*.sql src/version.py; echo 2 > lock; rm stale; echo > made", "cat later"} {
		o.ok(tree.WatchReads(ctx))
		o.sh(tree.Dir(), setup)
		o.ok(tree.MarkSetUp(ctx))
	}
	equal(t, "unchanged", o.commit(tree, nil, base).Unchanged, true)
	ifSeen := func(staleness Staleness) Staleness { return map[bool]Staleness{true: staleness}[o.recordsReads()] }
	for edit, want := range map[string]Staleness{
		"echo > schema": ifSeen(Outdated), "echo > later": ifSeen(Outdated), "ln -sf code link": Outdated,
		"echo > lock": Outdated, "echo > stale": Outdated, "echo 2 > made": Outdated, "echo > deps.txt": Outdated,
		"echo > code": Fresh, "echo > src/app.py": Fresh, "rm code src/app.py": Fresh,
		"touch new new.txt db/new.md docs/new.go": Fresh,
		"touch db/3.sql":              ifSeen(Outdated),
		"touch src/new.py":            ifSeen(Outdated),
		"touch extra.go":              ifSeen(Outdated),
		"mkdir pkg; touch pkg/new.go": ifSeen(Outdated),
		"rm main.go":                  ifSeen(Orphaned),
		"mv db/1.sql db/0.sql":        ifSeen(Orphaned),
	} {
		other, err := tree.mirror.Checkout(ctx, "other", Layout{Clone: Clone{DefaultBranch: "main", BaseBranch: "main", BaseSHA: base, Branch: "work"}, Head: base})
		o.ok(err)
		o.sh(other.Dir(), edit)
		got, err := tree.SetupAfter(ctx, base, o.commit(other, nil, base).SHA, func(name string) bool { return name == "deps.txt" })
		o.ok(err)
		equal(t, edit, got, want)
	}
}
