package sandbox

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httputil"
	"net/netip"
	"net/url"
	"slices"
	"sync"
	"time"

	"golang.org/x/net/http/httpproxy"
)

const (
	maxListedHosts = 20
	dialTimeout    = 30 * time.Second
	// fallbackDelay is how long one address has while others are still untried.
	fallbackDelay = 5 * time.Second
)

// network is the daemon's way to the outside.
type network struct {
	lookup   func(ctx context.Context, network, host string) ([]netip.Addr, error)
	dial     func(ctx context.Context, network, address string) (net.Conn, error)
	upstream func(*url.URL) (*url.URL, error) // the daemon's own proxy for a URL, or nil
}

func systemNetwork() network {
	return network{
		lookup:   net.DefaultResolver.LookupNetIP,
		dial:     (&net.Dialer{Timeout: dialTimeout}).DialContext,
		upstream: httpproxy.FromEnvironment().ProxyFunc(),
	}
}

// proxy is one run's HTTP proxy.
type proxy struct {
	network network
	rules   []hostRule

	refused, unreachable hostList
}

// route is the way to a host that passed the checks.
type route struct {
	to       endpoint
	addrs    []netip.Addr // dialled as checked, so a second answer from DNS cannot differ
	upstream *url.URL
}

var errRefused = errors.New("add it to sandbox.allow_hosts to let commands reach it")

func (p *proxy) serve(ctx context.Context, listener net.Listener) {
	server := &http.Server{
		Handler:           p,
		BaseContext:       func(net.Listener) context.Context { return ctx },
		ReadHeaderTimeout: time.Minute,
		MaxHeaderBytes:    64 << 10,
		ErrorLog:          log.New(io.Discard, "", 0),
	}
	defer server.Close()
	_ = server.Serve(listener) // ends when the gateway closes the listener
}

func (p *proxy) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	tunnel := r.Method == http.MethodConnect
	to, err := parseEndpoint(net.JoinHostPort(r.URL.Hostname(), cmp.Or(r.URL.Port(), "80")))
	if err != nil || !tunnel && r.URL.Scheme != "http" {
		http.Error(w, "factory's proxy takes CONNECT host:port or a whole http:// URL", http.StatusBadRequest)
		return
	}
	way, err := p.route(r.Context(), to, tunnel)
	switch {
	case errors.Is(err, errRefused):
		p.refused.add(to.asRule())
		http.Error(w, err.Error(), http.StatusForbidden)
	case err != nil:
		p.failed(w, to)
	case tunnel:
		p.tunnel(w, r, way)
	default:
		p.relay(w, r, way)
	}
}

// failed keeps the cause to itself: it can name the daemon's own proxy.
func (p *proxy) failed(w http.ResponseWriter, to endpoint) {
	p.unreachable.add(to.asRule())
	http.Error(w, "factory's proxy could not reach "+to.String(), http.StatusBadGateway)
}

func (p *proxy) route(ctx context.Context, to endpoint, tunnel bool) (route, error) {
	// Before any lookup, because a query for a made-up name is itself a message.
	acceptable := addressTest(p.rules, to)
	if acceptable == nil {
		return route{}, fmt.Errorf("factory's sandbox refused %s: %w", to.asRule(), errRefused)
	}
	target := &url.URL{Scheme: "http", Host: to.String()}
	if tunnel {
		target.Scheme = "https"
	}
	upstream, err := p.network.upstream(target)
	if err != nil {
		return route{}, err
	}
	addrs, err := p.network.lookup(ctx, "ip", to.host)
	if err != nil && upstream == nil { // behind a proxy, often only the proxy has DNS
		return route{}, err
	}
	way := route{to: to, upstream: upstream}
	for _, addr := range addrs {
		if addr = addr.Unmap(); !acceptable(addr) {
			return route{}, fmt.Errorf("factory's sandbox refused %s, whose address is private: %w", to.asRule(), errRefused)
		}
		way.addrs = append(way.addrs, addr)
	}
	return way, nil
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
	client, buffered, err := http.NewResponseController(w).Hijack()
	if err != nil {
		return
	}
	defer client.Close()
	early, _ := buffered.Peek(buffered.Reader.Buffered())
	if _, err := server.Write(early); err != nil {
		return
	}
	if _, err := io.WriteString(client, "HTTP/1.1 200 OK\r\n\r\n"); err == nil {
		splice(r.Context(), client, server)
	}
}

func (p *proxy) relay(w http.ResponseWriter, r *http.Request, way route) {
	transport := &http.Transport{DisableKeepAlives: true, DisableCompression: true}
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

func (p *proxy) dialChecked(ctx context.Context, way route) (net.Conn, error) {
	err := errors.New("no address")
	for i, addr := range way.addrs {
		timeout := fallbackDelay
		if i == len(way.addrs)-1 {
			timeout = dialTimeout
		}
		attempt, cancel := context.WithTimeout(ctx, timeout)
		var conn net.Conn
		conn, err = p.network.dial(attempt, "tcp", netip.AddrPortFrom(addr, uint16(way.to.port)).String())
		cancel()
		if err == nil {
			return conn, nil
		}
	}
	return nil, err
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
