package backup

import (
	"archive/zip"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/atelier-works/factory/internal/db"
)

// ErrEmpty means that factory has never run on the database.
var ErrEmpty = errors.New("there is nothing to back up, since factory has never run on this database; check --state-dir and FACTORY_DATABASE_URL")

// The job queue and the instances belong to running processes, and are left out. So are
// sign-ins, which a restore must not revive.
const (
	listTables = `
		SELECT c.relname::text, array_agg(a.attname::text ORDER BY a.attnum), 0::bigint
		FROM pg_class c JOIN pg_attribute a ON a.attrelid = c.oid
		WHERE c.relnamespace = to_regnamespace($1) AND c.relkind = 'r' AND c.relname !~ '^river_|^instances$|^console_keys$'
			AND a.attnum > 0 AND NOT a.attisdropped AND a.attgenerated = ''
		GROUP BY c.relname ORDER BY c.relname`
	listSequences = `
		SELECT sequencename::text, last_value FROM pg_sequences
		WHERE schemaname = $1 AND sequencename !~ '^river_' AND last_value IS NOT NULL ORDER BY sequencename`
)

func transact(ctx context.Context, database *db.DB, opts pgx.TxOptions, fn func(context.Context, pgx.Tx) error) error {
	return database.InOwnSession(ctx, func(ctx context.Context, conn *pgx.Conn) error {
		return pgx.BeginTxFunc(ctx, conn, opts, func(tx pgx.Tx) error { return fn(ctx, tx) })
	})
}

func list[Row any](ctx context.Context, tx pgx.Tx, query string) ([]Row, error) {
	rows, _ := tx.Query(ctx, query, db.Schema) // CollectRows reports its error
	return pgx.CollectRows(rows, pgx.RowToStructByPos[Row])
}

func quoted(name string) string { return pgx.Identifier{name}.Sanitize() }

// target is the table with its columns, as COPY names it.
func (t table) target() string {
	columns := make([]string, len(t.Columns))
	for i, column := range t.Columns {
		columns[i] = quoted(column)
	}
	return fmt.Sprintf("%s (%s)", quoted(t.Name), strings.Join(columns, ", "))
}

// Write streams a backup of one moment of the database, and holds up no work. The version is factory's.
func Write(ctx context.Context, database *db.DB, version string, to io.Writer) error {
	sum := sha256.New()
	archive := zip.NewWriter(io.MultiWriter(to, sum))
	snapshot := pgx.TxOptions{IsoLevel: pgx.RepeatableRead, AccessMode: pgx.ReadOnly}
	err := transact(ctx, database, snapshot, func(ctx context.Context, tx pgx.Tx) error {
		m, err := describe(ctx, tx, version)
		if err != nil {
			return err
		}
		for i, t := range m.Tables {
			if m.Tables[i].Rows, err = writeTable(ctx, tx, archive, t); err != nil {
				return fmt.Errorf("back up table %s: %w", t.Name, err)
			}
		}
		entry, err := archive.Create(manifestName)
		if err != nil {
			return err
		}
		return json.NewEncoder(entry).Encode(m)
	})
	if err != nil {
		return err
	}
	if err := archive.Close(); err != nil {
		return err
	}
	_, err = io.WriteString(to, checksumLine(sum))
	return err
}

func describe(ctx context.Context, tx pgx.Tx, version string) (m manifest, err error) {
	m = manifest{Format: format, Factory: version}
	if m.Tables, err = list[table](ctx, tx, listTables); err != nil {
		return m, fmt.Errorf("list the tables: %w", err)
	}
	if len(m.Tables) == 0 {
		return m, ErrEmpty
	}
	// A migration that rewrote a table meanwhile would make it look empty.
	for _, t := range m.Tables {
		if _, err := tx.Exec(ctx, "LOCK TABLE "+quoted(t.Name)+" IN ACCESS SHARE MODE"); err != nil {
			return m, fmt.Errorf("lock table %s: %w", t.Name, err)
		}
	}
	if err := tx.QueryRow(ctx, "SELECT max(version_id), now() FROM goose_db_version").Scan(&m.Schema, &m.TakenAt); err != nil {
		return m, fmt.Errorf("read the schema version: %w", err)
	}
	m.Sequences, err = list[sequence](ctx, tx, listSequences)
	return m, err
}

func writeTable(ctx context.Context, tx pgx.Tx, archive *zip.Writer, t table) (rows int64, err error) {
	entry, err := archive.Create(tablesDir + t.Name)
	if err != nil {
		return 0, err
	}
	tag, err := tx.Conn().PgConn().CopyTo(ctx, entry, "COPY "+t.target()+" TO STDOUT")
	return tag.RowsAffected(), err
}
