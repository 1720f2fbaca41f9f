package pgtest

import (
	"net"
	"net/url"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
)

// Link is a way to a database that can go silent or slow, as a network does.
type Link struct {
	URL string

	silences atomic.Int64 // a connection is silent once this has grown
	rate     atomic.Int64
}

// NewLink starts a link to the database at address. It ends with the test.
func NewLink(tb testing.TB, address string) *Link {
	tb.Helper()
	cfg := parse(tb, address)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		tb.Fatal(err)
	}
	l := &Link{URL: urlAt(cfg, listener.Addr().String())}
	ended := make(chan struct{})
	tb.Cleanup(func() {
		close(ended)
		_ = listener.Close()
	})
	go func() {
		for client, err := listener.Accept(); err == nil; client, err = listener.Accept() {
			go l.serve(client, cfg, ended)
		}
	}()
	return l
}

func parse(tb testing.TB, address string) *pgconn.Config {
	tb.Helper()
	cfg, err := pgconn.ParseConfig(address)
	if err != nil {
		tb.Fatal(err)
	}
	return cfg
}

func urlAt(cfg *pgconn.Config, host string) string {
	address := url.URL{
		Scheme: "postgres", User: url.UserPassword(cfg.User, cfg.Password), Host: host, Path: "/" + cfg.Database, RawQuery: "sslmode=disable",
	}
	return address.String()
}

// Silence makes the open connections swallow all that is sent, their closing included. New ones work.
func (l *Link) Silence() { l.silences.Add(1) }

// Slow has each connection carry so many bytes a second, or with 0 as many as it can.
func (l *Link) Slow(rate int64) { l.rate.Store(rate) }

func (l *Link) serve(client net.Conn, cfg *pgconn.Config, ended <-chan struct{}) {
	defer client.Close()
	network, address := pgconn.NetworkAddress(cfg.Host, cfg.Port)
	server, err := net.Dial(network, address)
	if err != nil {
		return
	}
	defer server.Close()
	silences, closed := l.silences.Load(), make(chan struct{})
	hangUp := sync.OnceFunc(func() { close(closed) })
	carry := func(from, to net.Conn) {
		buffer := make([]byte, 16<<10)
		for {
			n, err := from.Read(buffer)
			if l.silences.Load() != silences {
				if err != nil {
					if from == client {
						time.AfterFunc(10*time.Second, hangUp) // as the server's keepalives would
					}
					return
				}
				continue
			}
			if rate := l.rate.Load(); rate > 0 {
				time.Sleep(time.Duration(n) * time.Second / time.Duration(rate))
			}
			if _, writeErr := to.Write(buffer[:n]); err != nil || writeErr != nil {
				hangUp()
				return
			}
		}
	}
	go carry(client, server)
	go carry(server, client)
	select {
	case <-closed:
	case <-ended:
	}
}
