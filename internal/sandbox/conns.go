package sandbox

import (
	"context"
	"io"
	"net"
	"sync"
)

// splice copies both ways until both are done or ctx ends.
func splice(ctx context.Context, client, server net.Conn) {
	hangUp := func() {
		client.Close()
		server.Close()
	}
	defer context.AfterFunc(ctx, hangUp)()
	pass := func(dst, src net.Conn) {
		_, err := io.Copy(dst, src)
		if half, ok := dst.(halfCloser); !ok || err != nil || half.CloseWrite() != nil {
			hangUp()
		}
	}
	var sending sync.WaitGroup
	sending.Go(func() { pass(server, client) })
	pass(client, server)
	sending.Wait()
}

type halfCloser interface{ CloseWrite() error }

// limitedListener accepts a connection only while it has a slot free. Unlike
// netutil's, its connections can still be closed for writing alone.
type limitedListener struct {
	net.Listener
	slots   chan struct{}
	stopped <-chan struct{}
}

func (l *limitedListener) Accept() (net.Conn, error) {
	select {
	case l.slots <- struct{}{}:
	case <-l.stopped:
		return nil, net.ErrClosed
	}
	release := sync.OnceFunc(func() { <-l.slots })
	conn, err := l.Listener.Accept()
	if tcp, ok := conn.(*net.TCPConn); ok {
		return limitedConn{tcp, release}, nil
	}
	release()
	return conn, err
}

type limitedConn struct {
	*net.TCPConn
	release func()
}

func (c limitedConn) Close() error {
	c.release()
	return c.TCPConn.Close()
}

// oneConnection is a listener that hands out a connection which is open already.
type oneConnection struct {
	conn    net.Conn
	taken   bool
	over    chan struct{}
	closing sync.Once
}

func (l *oneConnection) Accept() (net.Conn, error) {
	if !l.taken {
		l.taken = true
		return l.conn, nil
	}
	<-l.over
	return nil, net.ErrClosed
}

func (l *oneConnection) Close() error {
	l.closing.Do(func() { close(l.over) })
	return nil
}

func (l *oneConnection) Addr() net.Addr { return l.conn.LocalAddr() }

// resumedConn is a connection of which a part was read ahead.
type resumedConn struct {
	net.Conn
	rest io.Reader
}

func (c resumedConn) Read(p []byte) (int, error) { return c.rest.Read(p) }

func (c resumedConn) CloseWrite() error {
	if half, ok := c.Conn.(halfCloser); ok {
		return half.CloseWrite()
	}
	return c.Close()
}
