package migrations

import (
	"io/fs"
	"regexp"
	"testing"
)

// A restore runs each file whole, inside its own transaction.
func TestEveryMigrationOnlyGoesUpAndFitsATransaction(t *testing.T) {
	names, err := fs.Glob(Files, "*.sql")
	if err != nil || len(names) == 0 {
		t.Fatalf("found no migration: %v", err)
	}
	unfit := regexp.MustCompile(`(?i)\+goose (down|no transaction)|concurrently`)
	for _, name := range names {
		script, err := Files.ReadFile(name)
		if found := unfit.Find(script); err != nil || found != nil {
			t.Errorf("%s holds %q, which a restore cannot run (%v)", name, found, err)
		}
	}
}
