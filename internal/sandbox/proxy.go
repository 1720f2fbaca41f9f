package sandbox

import (
	"bytes"
	"cmp"
	"context"
	"crypto/subtle"
	"crypto/tls"
	"errors"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httputil"
	"slices"
	"sync"
	"time"

	"github.com/atelier-works/factory/internal/mirrors"
)

const maxListedHosts = 20

// proxy is one run's HTTP proxy.
type proxy struct {
	network network
	rules   []hostRule
	// open is set for a run that shares the host's network, and so may reach any host.
	// Other users of the host can reach such a proxy too, so it demands the password.
	open     bool
	password string

	fronts  *fronts
	front   *mirrors.Front
	fetcher *fetcher

	refused, unreachable hostList
}

func (s *Sandbox) newProxy() *proxy {
	p := &proxy{network: s.network, rules: slices.Clone(s.allowed), open: s.mode != Bubblewrap, fronts: s.fronts}
	p.fetcher = newFetcher(p)
	p.front = mirrors.NewFront(s.fronts.all, p.fetcher)
	return p
}

func newServer(ctx context.Context, handler http.Handler) *http.Server {
	return &http.Server{
		Handler:           handler,
		BaseContext:       func(net.Listener) context.Context { return ctx },
		ReadHeaderTimeout: time.Minute,
		MaxHeaderBytes:    64 << 10,
		ErrorLog:          log.New(io.Discard, "", 0),
	}
}

func (p *proxy) serve(ctx context.Context, listener net.Listener) {
	server := newServer(ctx, p)
	defer server.Close()
	_ = server.Serve(listener) // ends when the egress closes the listener
}

func (p *proxy) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	tunnel := r.Method == http.MethodConnect
	to, err := parseEndpoint(net.JoinHostPort(r.URL.Hostname(), cmp.Or(r.URL.Port(), "80")))
	_, fronted := p.fronts.schemes[to]
	switch {
	case !p.admits(r):
		w.Header().Set("Proxy-Authenticate", `Basic realm="factory"`)
		http.Error(w, "factory's proxy serves only the run that it belongs to", http.StatusProxyAuthRequired)
	case err != nil || !tunnel && r.URL.Scheme != "http":
		http.Error(w, "factory's proxy takes CONNECT host:port or a whole http:// URL", http.StatusBadRequest)
	case fronted && tunnel:
		if client, err := takeOver(w); err == nil {
			p.intercept(r.Context(), client, to)
		}
	case !fronted || !p.front.Serve(w, r):
		p.pass(w, r, to)
	}
}

func (p *proxy) admits(r *http.Request) bool {
	login := http.Request{Header: http.Header{"Authorization": r.Header["Proxy-Authorization"]}}
	_, password, _ := login.BasicAuth()
	return !p.open || subtle.ConstantTimeCompare([]byte(password), []byte(p.password)) == 1
}

// pass lets a request through as it is, if its host is allowed.
func (p *proxy) pass(w http.ResponseWriter, r *http.Request, to endpoint) {
	way, err := p.route(r.Context(), to, cmp.Or(r.URL.Scheme, "https"), p.addressTest(to))
	switch {
	case errors.Is(err, mirrors.ErrClosedHost):
		http.Error(w, err.Error(), http.StatusForbidden)
	case err != nil:
		p.failed(w, to)
	case r.Method == http.MethodConnect:
		p.tunnel(w, r, way)
	default:
		p.relay(w, r, way)
	}
}

// failed keeps the cause to itself: it can name the daemon's own proxy.
func (p *proxy) failed(w http.ResponseWriter, to endpoint) {
	if !p.open || !to.isLoopback() { // that would be a server of the run's own
		p.unreachable.add(to.asRule())
	}
	http.Error(w, "factory's proxy could not reach "+to.String(), http.StatusBadGateway)
}

// takeOver accepts a CONNECT.
func takeOver(w http.ResponseWriter) (net.Conn, error) {
	client, buffered, err := http.NewResponseController(w).Hijack()
	if err != nil {
		return nil, err
	}
	_, _ = io.WriteString(client, "HTTP/1.1 200 OK\r\n\r\n") // a client that has left shows at the first read
	early, _ := buffered.Peek(buffered.Reader.Buffered())
	return resumedConn{client, io.MultiReader(bytes.NewReader(early), client)}, nil
}

func (p *proxy) tunnel(w http.ResponseWriter, r *http.Request, way route) {
	open := p.dialChecked
	if way.upstream != nil {
		open = p.dialThroughUpstream
	}
	server, err := open(r.Context(), way)
	if err != nil {
		p.failed(w, way.to)
		return
	}
	defer server.Close()
	if client, err := takeOver(w); err == nil {
		defer client.Close()
		splice(r.Context(), client, server)
	}
}

func (p *proxy) relay(w http.ResponseWriter, r *http.Request, way route) {
	transport := &http.Transport{DisableKeepAlives: true, DisableCompression: true, TLSClientConfig: &tls.Config{RootCAs: p.network.roots}}
	if way.upstream != nil {
		transport.Proxy, transport.DialContext = http.ProxyURL(way.upstream), p.network.dial
	} else {
		transport.DialContext = func(ctx context.Context, _, _ string) (net.Conn, error) {
			return p.dialChecked(ctx, way)
		}
	}
	relay := httputil.ReverseProxy{
		Rewrite:       func(*httputil.ProxyRequest) {},
		Transport:     transport,
		FlushInterval: -1,
		ErrorLog:      log.New(io.Discard, "", 0),
		ErrorHandler:  func(w http.ResponseWriter, _ *http.Request, _ error) { p.failed(w, way.to) },
	}
	relay.ServeHTTP(w, r)
}

// hostList is the first hosts that met with one fate.
type hostList struct {
	mu    sync.Mutex
	hosts []string
}

func (l *hostList) add(host string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if len(l.hosts) < maxListedHosts && !slices.Contains(l.hosts, host) {
		l.hosts = append(l.hosts, host)
	}
}

func (l *hostList) all() []string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return slices.Clone(l.hosts)
}
