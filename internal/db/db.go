// Package db is factory's PostgreSQL: the pool, the migrations and the queries.
// Files named *.sql.go are sqlc's output for queries/*.sql; run ./scripts/generate.
package db

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/atelier-works/factory/internal/secret"
)

// Schema holds all of factory's tables, and River's.
const Schema = "factory"

// DB runs queries, each in a transaction of its own.
type DB struct {
	*Queries
	Pool   *pgxpool.Pool
	masker *secret.Masker
}

// Open connects to the database at url. Its sessions carry the instance's id,
// by which other instances tell a frozen process from a dead one.
func Open(ctx context.Context, url secret.Value, instanceID string, masker *secret.Masker) (*DB, error) {
	cfg, err := pgxpool.ParseConfig(url.Reveal())
	if err != nil {
		// pgx's own message quotes the URL.
		return nil, errors.New("FACTORY_DATABASE_URL is not a PostgreSQL URL: write it as postgres://user:password@host/database")
	}
	masker.Add(secret.New(cfg.ConnConfig.Password))
	if !strings.Contains(url.Reveal(), "pool_max_conns") {
		cfg.MaxConns = 12
	}
	cfg.MaxConnIdleTime = time.Minute
	if cfg.ConnConfig.ConnectTimeout == 0 {
		cfg.ConnConfig.ConnectTimeout = 5 * time.Second
	}
	cfg.ConnConfig.RuntimeParams["application_name"] = "factory " + instanceID
	if err := checkSessionsLast(ctx, &cfg.ConnConfig.Config); err != nil {
		return nil, err
	}
	cfg.ConnConfig.AfterConnect = applySettings(pooledSettings)
	limits := setDeadlines(cfg)

	pool, err := pgxpool.NewWithConfig(ctx, cfg)
	if err != nil {
		return nil, fmt.Errorf("connect to PostgreSQL: %w", err)
	}
	limits.pool.Store(pool)
	return &DB{Queries: New(storable{pooled{pool}, masker}), Pool: pool, masker: masker}, nil
}

// Close ends every connection.
func (d *DB) Close() { d.Pool.Close() }

// Tx runs queries in one transaction.
type Tx struct {
	*Queries
	Raw       pgx.Tx
	committed []func()
	last      map[string]func() error
}

// BeforeCommit runs fn as the transaction's last work, once for each key and in the order of the keys.
func (tx *Tx) BeforeCommit(key string, fn func() error) { tx.last[key] = fn }

func (tx *Tx) finish() error {
	for _, key := range slices.Sorted(maps.Keys(tx.last)) {
		if err := tx.last[key](); err != nil {
			return err
		}
	}
	return nil
}

// OnCommit runs fn once the transaction has committed.
func (tx *Tx) OnCommit(fn func()) { tx.committed = append(tx.committed, fn) }

// Tx commits what fn does, unless fn returns an error. After a deadlock, fn runs again.
func (d *DB) Tx(ctx context.Context, fn func(*Tx) error) error {
	for try := 1; ; try++ {
		tx := &Tx{last: map[string]func() error{}}
		err := pgx.BeginFunc(ctx, d.Pool, func(raw pgx.Tx) error {
			tx.Queries, tx.Raw = New(storable{inTransaction{raw}, d.masker}), raw
			if err := fn(tx); err != nil {
				return err
			}
			return tx.finish()
		})
		if tx.Raw == nil {
			return fmt.Errorf("%w: %w", errNoConnection, err)
		}
		if err == nil {
			for _, fn := range tx.committed {
				fn()
			}
		}
		if code(err) != deadlock || try == 3 {
			return err
		}
	}
}

// ID is id as the value of a nullable column, where 0 stands for none.
func ID(id int64) *int64 {
	if id == 0 {
		return nil
	}
	return &id
}

// Or0 reads a nullable id.
func Or0(id *int64) int64 {
	if id == nil {
		return 0
	}
	return *id
}
