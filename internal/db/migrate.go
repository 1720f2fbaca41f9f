package db

import (
	"context"
	"fmt"
	"log/slog"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/pressly/goose/v3"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"
	"github.com/riverqueue/river/rivermigrate"

	"github.com/atelier-works/factory/migrations"
)

// MigrationLock is the key, in SQL, of the advisory lock under which the schema changes.
const MigrationLock = "hashtext('factory migrations')"

// Migrate brings the schema up to date, under a lock so that instances may
// start together. It refuses a schema that is newer than this binary.
func (d *DB) Migrate(ctx context.Context) error {
	// The end of the session releases the lock, whatever went wrong.
	return d.InOwnSession(ctx, d.migrate)
}

func (d *DB) migrate(ctx context.Context, conn *pgx.Conn) error {
	if _, err := conn.Exec(ctx, "SELECT pg_advisory_lock("+MigrationLock+")"); err != nil {
		return fmt.Errorf("lock the schema: %w", err)
	}
	if err := EnsureSchema(ctx, conn); err != nil {
		return err
	}
	if err := d.migrateOwnTables(ctx); err != nil {
		return err
	}
	return d.migrateRiver(ctx)
}

// EnsureSchema creates the schema unless it exists.
func EnsureSchema(ctx context.Context, conn DBTX) error {
	var exists bool
	if err := conn.QueryRow(ctx, "SELECT to_regnamespace($1) IS NOT NULL", Schema).Scan(&exists); err != nil {
		return fmt.Errorf("look for the schema: %w", err)
	}
	// Not IF NOT EXISTS, which needs the CREATE privilege even when there is nothing to do.
	if !exists {
		if _, err := conn.Exec(ctx, "CREATE SCHEMA "+Schema); err != nil {
			return fmt.Errorf("create schema %s: %w; grant this role CREATE on the database", Schema, err)
		}
	}
	return nil
}

func (d *DB) migrateOwnTables(ctx context.Context) error {
	sqlDB := stdlib.OpenDBFromPool(d.Pool)
	defer sqlDB.Close()
	provider, err := goose.NewProvider(goose.DialectPostgres, sqlDB, migrations.Files)
	if err != nil {
		return fmt.Errorf("load migrations: %w", err)
	}
	current, known, err := provider.GetVersions(ctx)
	if err != nil {
		return fmt.Errorf("read the schema version: %w", err)
	}
	if current > known {
		return fmt.Errorf("the database has schema version %d, but this factory knows only up to %d: upgrade factory", current, known)
	}
	if _, err := provider.Up(ctx); err != nil {
		return fmt.Errorf("migrate the database: %w", err)
	}
	return nil
}

func (d *DB) migrateRiver(ctx context.Context) error {
	migrator, err := rivermigrate.New(riverpgxv5.New(d.Pool), &rivermigrate.Config{
		Schema: Schema, Logger: slog.New(slog.DiscardHandler),
	})
	if err == nil {
		_, err = migrator.Migrate(ctx, rivermigrate.DirectionUp, nil)
	}
	if err != nil {
		return fmt.Errorf("migrate the job queue: %w", err)
	}
	return nil
}
