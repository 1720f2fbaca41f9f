package db

import (
	"crypto/tls"
	"net"
	"slices"
	"sync/atomic"

	"github.com/jackc/pgx/v5"
)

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
