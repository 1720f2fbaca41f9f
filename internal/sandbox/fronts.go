package sandbox

import (
	"context"
	"crypto/tls"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/atelier-works/factory/internal/mirrors"
)

// fronts are the registries for which the daemon answers a run itself, inside TLS too.
type fronts struct {
	mirrors   []mirrors.Mirror // the operator's
	all       []mirrors.Mirror // and the public registries whose redirects the daemon follows
	schemes   map[endpoint]string
	own       []endpoint // of the operator's mirrors, which may have any address
	authority *authority
}

func newFronts(configured []mirrors.Mirror) (*fronts, error) {
	f := &fronts{mirrors: configured, all: slices.Concat(configured, mirrors.Redirecting()), schemes: map[endpoint]string{}}
	for _, m := range configured {
		e, err := parseEndpoint(mirrors.HostPort(m.URL))
		if err != nil {
			return nil, fmt.Errorf("sandbox.mirrors.%s.url: %w", m.Kind, err)
		}
		f.own = append(f.own, e)
	}
	var hosts []string
	for address, scheme := range mirrors.Schemes(f.all) {
		e, _ := parseEndpoint(address) // the operator's were read above
		f.schemes[e], hosts = scheme, append(hosts, e.host)
	}
	var err error
	f.authority, err = newAuthority(hosts)
	return f, err
}

func (f *fronts) mirror(kind mirrors.Kind) (mirrors.Mirror, bool) {
	for _, m := range f.mirrors {
		if m.Kind == kind {
			return m, true
		}
	}
	return mirrors.Mirror{}, false
}

// Mirrors returns Options.Mirrors.
func (s *Sandbox) Mirrors() []mirrors.Mirror { return s.fronts.mirrors }

// CheckMirror asks a mirror by the way that a run's requests take. See mirrors.Front.Check.
func (s *Sandbox) CheckMirror(ctx context.Context, m mirrors.Mirror) error {
	p := s.newProxy()
	defer p.fetcher.close()
	if err := p.front.Check(ctx, m); err != nil {
		return err
	}
	return p.front.CheckLogin(ctx, m)
}

// intercept serves the requests on one connection that a client believes to lead to a registry.
func (p *proxy) intercept(ctx context.Context, client net.Conn, to endpoint) {
	scheme := p.fronts.schemes[to]
	if scheme == "https" {
		client = tls.Server(client, p.fronts.authority.server)
	}
	server := newServer(ctx, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		// The request may name another host, to which the daemon's own proxy would then take it.
		r.Host = strings.TrimSuffix(to.String(), ":"+mirrors.DefaultPort(scheme))
		r.URL = &url.URL{Scheme: scheme, Host: r.Host, Path: r.URL.Path, RawPath: r.URL.RawPath, RawQuery: r.URL.RawQuery}
		if !p.front.Serve(w, r) {
			p.pass(w, r, to)
		}
	}))
	defer server.Close()
	listener := &oneConnection{conn: client, over: make(chan struct{})}
	defer context.AfterFunc(ctx, func() { listener.Close() })()
	server.ConnState = func(_ net.Conn, state http.ConnState) {
		if state == http.StateClosed {
			listener.Close()
		}
	}
	_ = server.Serve(listener) // ends with the connection
}
