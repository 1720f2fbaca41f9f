package db

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/atelier-works/factory/internal/work"
)

// pooled runs statements on the pool. It marks the error of one that got no connection in time,
// which would otherwise look like the end of the caller's own deadline.
type pooled struct{ pool *pgxpool.Pool }

func (p pooled) Exec(ctx context.Context, sql string, args ...any) (pgconn.CommandTag, error) {
	tag, err := p.pool.Exec(ctx, sql, args...)
	return tag, explainWait(ctx, err)
}

func (p pooled) Query(ctx context.Context, sql string, args ...any) (pgx.Rows, error) {
	rows, err := p.pool.Query(ctx, sql, args...)
	return rows, explainWait(ctx, err)
}

func (p pooled) QueryRow(ctx context.Context, sql string, args ...any) pgx.Row {
	row := p.pool.QueryRow(ctx, sql, args...)
	return scanner(func(into ...any) error { return explainWait(ctx, row.Scan(into...)) })
}

type scanner func(into ...any) error

func (s scanner) Scan(into ...any) error { return s(into...) }

func explainWait(ctx context.Context, err error) error {
	if errors.Is(err, context.DeadlineExceeded) && ctx.Err() == nil {
		return fmt.Errorf("%w: %w", errNoConnection, err)
	}
	return err
}

// inTransaction runs statements in a transaction. Before a large one it raises the limit on idleness,
// since the server counts a session as idle until all of a statement has arrived.
type inTransaction struct{ DBTX }

func (t inTransaction) Exec(ctx context.Context, sql string, args ...any) (pgconn.CommandTag, error) {
	if err := t.allowTimeFor(ctx, args); err != nil {
		return pgconn.CommandTag{}, err
	}
	return t.DBTX.Exec(ctx, sql, args...)
}

func (t inTransaction) QueryRow(ctx context.Context, sql string, args ...any) pgx.Row {
	if err := t.allowTimeFor(ctx, args); err != nil {
		return scanner(func(...any) error { return err })
	}
	return t.DBTX.QueryRow(ctx, sql, args...)
}

func (t inTransaction) allowTimeFor(ctx context.Context, args []any) error {
	size := 0
	for _, arg := range args {
		switch value := arg.(type) {
		case []byte:
			size += len(value)
		case json.RawMessage:
			size += len(value)
		case string:
			size += len(value)
		}
	}
	patience := work.Deadline{Base: idleInTransaction, Rate: usual.Rate}.For(int64(size))
	if patience == idleInTransaction {
		return nil
	}
	_, err := t.DBTX.Exec(ctx, fmt.Sprintf("SET LOCAL idle_in_transaction_session_timeout = %d", patience.Milliseconds()))
	return err
}
