package db

import (
	"errors"
	"io"
	"net"
	"slices"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
)

const (
	deadlock        = "40P01"
	uniqueViolation = "23505"
)

// errNoConnection marks a call that got no connection, such as from a pool that is busy for too long.
var errNoConnection = errors.New("get a connection to PostgreSQL")

func code(err error) string {
	if pgErr, ok := errors.AsType[*pgconn.PgError](err); ok {
		return pgErr.Code
	}
	return ""
}

// Missing reports whether a query for one row found none.
func Missing(err error) bool { return errors.Is(err, pgx.ErrNoRows) }

// Duplicate reports whether a unique index refused a write.
func Duplicate(err error) bool { return code(err) == uniqueViolation }

// Unavailable reports whether err is a fault of the database or of the way to
// it, which waiting may mend, rather than of the query.
func Unavailable(err error) bool {
	if state := code(err); state != "" {
		// Connection, transaction state, rollback, resources, operator, system.
		return slices.Contains([]string{"08", "25", "40", "53", "57", "58"}, state[:2])
	}
	_, connecting := errors.AsType[*pgconn.ConnectError](err)
	_, network := errors.AsType[*net.OpError](err)
	return connecting || network || pgconn.SafeToRetry(err) || pgconn.Timeout(err) ||
		errors.Is(err, errNoConnection) || errors.Is(err, pgconn.ErrConnClosed) || errors.Is(err, io.ErrUnexpectedEOF)
}
