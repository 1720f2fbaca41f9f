package pgtest

import (
	"context"
	"sync"
	"testing"

	"github.com/atelier-works/factory/internal/db"
	"github.com/atelier-works/factory/internal/secret"
)

// The schema goes into PostgreSQL's second template, since a copy costs far less than the migrations.
const migratedTemplate = "template1"

var migrateTemplate = sync.OnceValue(func() error {
	server, err := shared()
	if err != nil {
		return err
	}
	ctx := context.Background()
	template, err := db.Open(ctx, secret.New(server.urlOf(migratedTemplate)), "test", new(secret.Masker))
	if err != nil {
		return err
	}
	defer template.Close()
	return template.Migrate(ctx)
})

// MigratedURL is URL for a database that has factory's tables.
func MigratedURL(tb testing.TB) string {
	tb.Helper()
	if err := migrateTemplate(); err != nil {
		tb.Fatal(err)
	}
	return copyOf(tb, migratedTemplate)
}

// Migrated connects to a new database that has factory's tables.
func Migrated(tb testing.TB) *db.DB {
	tb.Helper()
	return Open(tb, MigratedURL(tb))
}

// Open connects to a database until the test ends.
func Open(tb testing.TB, address string) *db.DB {
	tb.Helper()
	database, err := db.Open(tb.Context(), secret.New(address), "test", new(secret.Masker))
	if err != nil {
		tb.Fatal(err)
	}
	tb.Cleanup(database.Close)
	return database
}
