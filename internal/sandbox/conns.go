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
