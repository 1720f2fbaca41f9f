package sandbox

import (
	"bufio"
	"cmp"
	"context"
	"crypto/tls"
	"encoding/base64"
	"errors"
	"io"
	"net"
	"net/http"
	"net/url"
)

// dialThroughUpstream asks by name, as the rules of such proxies expect.
func (p *proxy) dialThroughUpstream(ctx context.Context, way route) (net.Conn, error) {
	ctx, cancel := context.WithTimeout(ctx, dialTimeout)
	defer cancel()
	host, port := way.upstream.Hostname(), way.upstream.Port()
	raw, err := p.network.dial(ctx, "tcp", net.JoinHostPort(host, cmp.Or(port, way.upstream.Scheme)))
	if err != nil {
		return nil, err
	}
	defer context.AfterFunc(ctx, func() { raw.Close() })()
	conn := raw
	if way.upstream.Scheme == "https" {
		conn = tls.Client(raw, &tls.Config{ServerName: host})
	}
	if err := connect(conn, way); err != nil {
		conn.Close()
		return nil, err
	}
	return conn, nil
}

func connect(conn net.Conn, way route) error {
	request := &http.Request{Method: http.MethodConnect, URL: &url.URL{Host: way.to.String()}, Header: http.Header{}}
	if user := way.upstream.User; user != nil {
		password, _ := user.Password()
		login := base64.StdEncoding.EncodeToString([]byte(user.Username() + ":" + password))
		request.Header.Set("Proxy-Authorization", "Basic "+login)
	}
	if err := request.Write(conn); err != nil {
		return err
	}
	reply, err := http.ReadResponse(bufio.NewReader(byteByByte{conn}), request) //nolint:bodyclose // the body is the tunnel
	if err == nil && reply.StatusCode != http.StatusOK {
		return errors.New(reply.Status)
	}
	return err
}

// byteByByte keeps a bufio.Reader from reading past the reply into the tunnel.
type byteByByte struct{ io.Reader }

func (r byteByByte) Read(p []byte) (int, error) { return r.Reader.Read(p[:min(1, len(p))]) }
