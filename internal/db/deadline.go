package db

import (
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"slices"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/atelier-works/factory/internal/work"
)

// The deadlines of a statement, which grow with the bytes that it has sent and received.
var (
	usual     = work.Deadline{Base: 15 * time.Second, Rate: 64 << 10}
	unhurried = work.Deadline{Base: time.Hour, Rate: usual.Rate}
)

type (
	deadlineKey struct{}
	stopKey     struct{}
)

// Unhurried is for statements that work through whole tables.
func Unhurried(ctx context.Context) context.Context {
	return context.WithValue(ctx, deadlineKey{}, unhurried)
}

func deadlineOf(ctx context.Context) work.Deadline {
	if deadline, ok := ctx.Value(deadlineKey{}).(work.Deadline); ok {
		return deadline
	}
	return usual
}

// deadlines is a tracer, since that is what every statement passes through, River's included.
type deadlines struct{ pool atomic.Pointer[pgxpool.Pool] }

func setDeadlines(cfg *pgxpool.Config) *deadlines {
	d, dial := &deadlines{}, cfg.ConnConfig.DialFunc
	cfg.ConnConfig.Tracer = d
	cfg.ConnConfig.DialFunc = func(ctx context.Context, network, address string) (net.Conn, error) {
		conn, err := dial(ctx, network, address)
		if err != nil {
			return nil, err
		}
		return &link{Conn: conn}, nil
	}
	cfg.PingTimeout = 2 * time.Second
	// pgx waits for the server's last word on a connection that it has given up, and meanwhile the pool is one short.
	cfg.BeforeClose = func(conn *pgx.Conn) {
		if conn.IsClosed() {
			linkOf(conn).cut()
		}
	}
	return d
}

func (d *deadlines) TraceQueryStart(ctx context.Context, conn *pgx.Conn, _ pgx.TraceQueryStartData) context.Context {
	wire := linkOf(conn)
	before := wire.carried.Load()
	stop := deadlineOf(ctx).Watch(func() int64 { return wire.carried.Load() - before }, func() {
		wire.cut()
		d.pool.Load().Reset() // what has silenced one connection has usually silenced all
	})
	return context.WithValue(ctx, stopKey{}, func() { stop() })
}

func (*deadlines) TraceQueryEnd(ctx context.Context, _ *pgx.Conn, _ pgx.TraceQueryEndData) {
	ctx.Value(stopKey{}).(func())()
}

func (*deadlines) TraceAcquireStart(ctx context.Context, _ *pgxpool.Pool, _ pgxpool.TraceAcquireStartData) context.Context {
	// It outlasts the statements that it waits behind.
	ctx, cancel := context.WithTimeout(ctx, 2*deadlineOf(ctx).Base)
	return context.WithValue(ctx, stopKey{}, (func())(cancel))
}

func (*deadlines) TraceAcquireEnd(ctx context.Context, _ *pgxpool.Pool, _ pgxpool.TraceAcquireEndData) {
	ctx.Value(stopKey{}).(func())()
}

// link is the socket under a connection. It counts what it carries.
type link struct {
	net.Conn
	carried atomic.Int64
}

func linkOf(conn *pgx.Conn) *link {
	socket := conn.PgConn().Conn()
	if encrypted, ok := socket.(*tls.Conn); ok {
		socket = encrypted.NetConn()
	}
	return socket.(*link)
}

// cut fails the call that is under way with an error of the network. pgx then has the server cancel it.
func (l *link) cut() { _ = l.Close() }

func (l *link) Read(p []byte) (int, error) {
	n, err := l.Conn.Read(p)
	l.carried.Add(int64(n))
	return n, err
}

// Write goes piece by piece, so that a long one shows its progress.
func (l *link) Write(p []byte) (written int, err error) {
	for piece := range slices.Chunk(p, int(usual.Rate)) {
		n, err := l.Conn.Write(piece)
		l.carried.Add(int64(n))
		if written += n; err != nil {
			return written, err
		}
	}
	return written, nil
}

// pooled tells a wait for a connection that ran out from the caller's own deadline.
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

// inTransaction has the server wait for a large statement, since it counts a session as idle until all of that has arrived.
type inTransaction struct{ DBTX }

func (t inTransaction) Exec(ctx context.Context, sql string, args ...any) (pgconn.CommandTag, error) {
	if err := t.announce(ctx, args); err != nil {
		return pgconn.CommandTag{}, err
	}
	return t.DBTX.Exec(ctx, sql, args...)
}

func (t inTransaction) QueryRow(ctx context.Context, sql string, args ...any) pgx.Row {
	if err := t.announce(ctx, args); err != nil {
		return scanner(func(...any) error { return err })
	}
	return t.DBTX.QueryRow(ctx, sql, args...)
}

func (t inTransaction) announce(ctx context.Context, args []any) error {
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
