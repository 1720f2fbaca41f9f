package db

import (
	"context"
	"net"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"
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
