package sandbox

import (
	"context"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"net/url"
	"regexp"
	"time"

	"golang.org/x/net/http/httpproxy"

	"github.com/atelier-works/factory/internal/mirrors"
)

const (
	dialTimeout = 30 * time.Second
	// fallbackDelay is how long one address has while others are still untried.
	fallbackDelay = 5 * time.Second
)

// network is the daemon's way to the outside.
type network struct {
	lookup   func(ctx context.Context, network, host string) ([]netip.Addr, error)
	dial     func(ctx context.Context, network, address string) (net.Conn, error)
	upstream func(*url.URL) (*url.URL, error) // the daemon's own proxy for a URL, or nil
	roots    *x509.CertPool                   // nil stands for the system's
}

func (n network) hasUpstream() bool {
	upstream, _ := n.upstream(&url.URL{Scheme: "https", Host: "repo.maven.apache.org"})
	return upstream != nil
}

func systemNetwork() network {
	return network{
		lookup:   net.DefaultResolver.LookupNetIP,
		dial:     (&net.Dialer{Timeout: dialTimeout}).DialContext,
		upstream: httpproxy.FromEnvironment().ProxyFunc(),
	}
}

// route is the way to a host that passed the checks.
type route struct {
	to       endpoint
	addrs    []netip.Addr // dialled as checked, so a second answer from DNS cannot differ
	upstream *url.URL
}

func (p *proxy) addressTest(to endpoint) func(netip.Addr) bool {
	if p.open {
		return netip.Addr.IsValid
	}
	return addressTest(p.rules, to)
}

// route is findRoute for a run, which is told of a host that is refused. A nil test refuses every host.
func (p *proxy) route(ctx context.Context, to endpoint, scheme string, acceptable func(netip.Addr) bool) (route, error) {
	refuse := func(why string) (route, error) {
		p.refused.add(to.asRule())
		return route{}, fmt.Errorf("factory's sandbox refused %s%s: %w", to.asRule(), why, mirrors.ErrClosedHost)
	}
	// Before any lookup, because a query for a made-up name is itself a message.
	if acceptable == nil {
		return refuse("")
	}
	way, err := p.network.findRoute(ctx, to, scheme, acceptable)
	if errors.Is(err, ErrPrivateAddress) {
		return refuse(", whose address is private")
	}
	return way, err
}

// ErrPrivateAddress means that a host is not on the public internet, and not in the operator's list.
var ErrPrivateAddress = errors.New("its address is private")

// endsInNumber matches a name such as 0x7f.1, which git and proxies take for an address, though the resolver does not.
var endsInNumber = regexp.MustCompile(`(^|\.)(\d+|0x[0-9a-f]*)$`)

// findRoute returns ErrPrivateAddress unless all the host's addresses are acceptable.
func (n network) findRoute(ctx context.Context, to endpoint, scheme string, acceptable func(netip.Addr) bool) (route, error) {
	upstream, err := n.upstream(&url.URL{Scheme: scheme, Host: to.String()})
	if err != nil {
		return route{}, err
	}
	addrs, err := n.lookup(ctx, "ip", to.host)
	if err != nil && (upstream == nil || endsInNumber.MatchString(to.host)) { // behind a proxy, often only the proxy has DNS
		return route{}, err
	}
	way := route{to: to, upstream: upstream}
	for _, addr := range addrs {
		if addr = addr.Unmap(); !acceptable(addr) {
			return route{}, ErrPrivateAddress
		}
		way.addrs = append(way.addrs, addr)
	}
	return way, nil
}

// Vet returns the addresses at which the daemon may fetch a URL that a repository names. There
// are none, and no error, if the name is known only to the daemon's own proxy.
func (s *Sandbox) Vet(ctx context.Context, target *url.URL) ([]netip.Addr, error) {
	to, err := parseEndpoint(mirrors.HostPort(target))
	if err != nil {
		return nil, err
	}
	way, err := s.network.findRoute(ctx, to, target.Scheme, orPublic(addressTest(s.allowed, to)))
	return way.addrs, err
}

// orPublic widens the test of a host that is not listed, since the daemon itself may ask any public one.
func orPublic(test func(netip.Addr) bool) func(netip.Addr) bool {
	if test == nil {
		return isPublic
	}
	return test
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
