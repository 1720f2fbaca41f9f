package sandbox

import (
	"context"
	"crypto/tls"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"time"

	"github.com/atelier-works/factory/internal/mirrors"
)

// replyTimeout is long because a mirror may fetch a whole package before it answers.
const replyTimeout = 5 * time.Minute

// fetcher carries the requests that the daemon makes for a run. A registry may redirect
// them to any public host, but to a private one only if the run itself could reach it.
type fetcher struct {
	proxy           *proxy
	direct, chained *http.Transport
}

type routeKey struct{}

func newFetcher(p *proxy) *fetcher {
	transport := func() *http.Transport {
		return &http.Transport{
			TLSClientConfig: &tls.Config{RootCAs: p.network.roots}, ForceAttemptHTTP2: true, MaxIdleConnsPerHost: 16,
			TLSHandshakeTimeout: dialTimeout, ResponseHeaderTimeout: replyTimeout, IdleConnTimeout: time.Minute,
		}
	}
	f := &fetcher{proxy: p, direct: transport(), chained: transport()}
	f.direct.DialContext = func(ctx context.Context, _, _ string) (net.Conn, error) {
		return p.dialChecked(ctx, ctx.Value(routeKey{}).(route))
	}
	f.chained.DialContext = p.network.dial
	f.chained.Proxy = func(r *http.Request) (*url.URL, error) { return r.Context().Value(routeKey{}).(route).upstream, nil }
	return f
}

func (f *fetcher) RoundTrip(r *http.Request) (*http.Response, error) {
	p := f.proxy
	to, err := parseEndpoint(mirrors.HostPort(r.URL))
	if err != nil {
		return nil, err
	}
	acceptable := orPublic(p.addressTest(to))
	if slices.Contains(p.fronts.own, to) {
		acceptable = netip.Addr.IsValid
	}
	way, err := p.route(r.Context(), to, r.URL.Scheme, acceptable)
	if err != nil {
		return nil, err
	}
	r = r.WithContext(context.WithValue(r.Context(), routeKey{}, way))
	if way.upstream != nil {
		return f.chained.RoundTrip(r)
	}
	return f.direct.RoundTrip(r)
}

func (f *fetcher) close() {
	f.direct.CloseIdleConnections()
	f.chained.CloseIdleConnections()
}

// Transport carries the daemon's own requests to a server that a repository names, by the same rules
// in every mode. It refuses a host with mirrors.ErrClosedHost. The caller must hang up.
func (s *Sandbox) Transport() (transport http.RoundTripper, hangUp func()) {
	f := newFetcher(&proxy{network: s.network, rules: s.allowed, fronts: s.fronts})
	return f, f.close
}
