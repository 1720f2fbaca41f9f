package rig

import (
	"net/http"
	"net/http/httptest"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/atelier-works/factory/internal/testkit"
)

// Gate is a server at which a command can be held: it answers no request until it is opened.
type Gate struct {
	URL, Host string
	Open      func()

	tb      testing.TB
	visited atomic.Bool
}

// NewGate starts a closed gate.
func NewGate(tb testing.TB) *Gate {
	tb.Helper()
	opened := make(chan struct{})
	g := &Gate{tb: tb, Open: sync.OnceFunc(func() { close(opened) })}
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {
		g.visited.Store(true)
		<-opened
	}))
	tb.Cleanup(func() {
		g.Open()
		server.Close()
	})
	g.URL, g.Host = server.URL, server.Listener.Addr().String()
	return g
}

// AwaitVisitor waits for the first request.
func (g *Gate) AwaitVisitor() {
	g.tb.Helper()
	testkit.Eventually(g.tb, "a command at the gate", g.visited.Load)
}
