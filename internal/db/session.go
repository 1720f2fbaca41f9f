package db

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/atelier-works/factory/internal/work"
)

// idleInTransaction keeps a frozen instance from holding the locks that its successor needs.
const idleInTransaction = 5 * time.Second

// The keepalives make the server drop a lost host's sessions before its heartbeat expires.
// Otherwise that instance would look frozen and not dead.
const commonSettings = `SET search_path = ` + Schema + `; SET jit = off;
	SET tcp_keepalives_idle = 4; SET tcp_keepalives_interval = 2; SET tcp_keepalives_count = 3;`

var pooledSettings = commonSettings + fmt.Sprintf(
	"SET tcp_user_timeout = '10s'; SET idle_in_transaction_session_timeout = %d", idleInTransaction.Milliseconds())

const ownSettings = commonSettings + `SET idle_in_transaction_session_timeout = '10min'; SET statement_timeout = 0;
	SET client_encoding = UTF8; SET datestyle = ISO; SET intervalstyle = postgres; SET extra_float_digits = 3`

// applySettings sends statements and not startup parameters, most of which PgBouncer refuses.
func applySettings(settings string) pgconn.AfterConnectFunc {
	return func(ctx context.Context, conn *pgconn.PgConn) error {
		ctx, cancel := context.WithTimeout(ctx, usual.Base)
		defer cancel()
		return conn.Exec(ctx, settings).Close()
	}
}

// InOwnSession runs long work on a connection of its own, whose text does not depend on the server's settings.
func (d *DB) InOwnSession(ctx context.Context, fn func(context.Context, *pgx.Conn) error) error {
	cfg := d.Pool.Config().ConnConfig
	cfg.AfterConnect = applySettings(ownSettings)
	conn, err := pgx.ConnectConfig(ctx, cfg)
	if err != nil {
		return fmt.Errorf("connect to PostgreSQL: %w", err)
	}
	defer conn.Close(context.WithoutCancel(ctx))
	// COPY passes no tracer, so the session as a whole has the deadline.
	wire := linkOf(conn)
	defer unhurried.Watch(wire.carried.Load, wire.cut)()
	return fn(Unhurried(ctx), conn)
}

// Reachable reports whether the server answers a new connection, whatever state the pool is in.
func (d *DB) Reachable(ctx context.Context) bool {
	conn, err := pgx.ConnectConfig(ctx, d.Pool.Config().ConnConfig)
	return err == nil && conn.Close(ctx) == nil
}

// ErrSharedSessions means that a pooler gives each transaction whichever session is free.
var ErrSharedSessions = errors.New("FACTORY_DATABASE_URL leads to a pooler in transaction or statement mode, " +
	"where factory's settings, locks and notifications would be lost")

// checkSessionsLast refuses a pooler that does not keep a connection on one session. It
// changes no setting, which there would stay behind for other programs.
func checkSessionsLast(ctx context.Context, cfg *pgconn.Config) error {
	ctx, cancel := context.WithTimeout(ctx, usual.Base+2*cfg.ConnectTimeout)
	defer cancel()
	var conns [2]*pgconn.PgConn
	var backends [2]string
	// Whether the pooler hands out the newest session or each in turn, this order shows it.
	for _, i := range []int{0, 1, 1, 0} {
		if conns[i] == nil {
			conn, err := pgconn.ConnectConfig(ctx, cfg)
			if err != nil {
				return fmt.Errorf("connect to PostgreSQL: %w", err)
			}
			defer conn.Close(ctx)
			conns[i] = conn
		}
		results, err := conns[i].Exec(ctx, "SELECT pg_backend_pid()").ReadAll()
		if err != nil {
			return fmt.Errorf("connect to PostgreSQL: %w", err)
		}
		backend := string(results[0].Rows[0][0])
		if backend == strconv.Itoa(int(conns[i].PID())) {
			return nil // there is no pooler
		}
		if backend == backends[1-i] || backends[i] != "" && backend != backends[i] {
			return work.WithRemedy(ErrSharedSessions, "set `pool_mode = session` for this database, or connect to PostgreSQL directly")
		}
		backends[i] = backend
	}
	return nil
}
