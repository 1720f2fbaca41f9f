package sandbox

import (
	"context"
	"fmt"
	"net"
	"net/netip"
	"slices"
	"sync"
)

const (
	// proxyAddress is in the run's own network, above the ephemeral ports.
	proxyAddress = "127.0.0.1:61080"
	// firstOpenPort is the lowest port that can be opened without privileges.
	firstOpenPort = 1024
	// maxConnections, for each listener, keeps a run from using up the daemon's descriptors.
	maxConnections = 256
)

// gateway is the only way out of one run's network: a proxy and forwarded ports.
type gateway struct {
	proxy    *proxy
	forwards []forward
	stop     context.CancelFunc
	serving  sync.WaitGroup
}

// forward carries connections to an address inside on to a host outside.
type forward struct {
	inside  netip.AddrPort
	outside endpoint
}

func newGateway(n network, allowed []hostRule, spec Spec) (*gateway, error) {
	g := &gateway{proxy: &proxy{network: n, rules: slices.Clone(allowed)}, stop: func() {}}
	for i, text := range slices.Concat(spec.Services, spec.Hosts) {
		e, err := parseEndpoint(text)
		if err != nil {
			return nil, err
		}
		g.proxy.rules = append(g.proxy.rules, hostRule{host: e.host, port: e.port})
		if isService := i < len(spec.Services); isService {
			g.addForward(e)
		}
	}
	// Clients keep loopback away from the proxy, for the sake of their own servers.
	for _, rule := range g.proxy.rules {
		if e := (endpoint{rule.host, rule.port}); e.isLoopback() && !rule.wildcard {
			g.addForward(e)
		}
	}
	return g, nil
}

func (g *gateway) addForward(e endpoint) {
	addr, err := netip.ParseAddr(e.host)
	switch {
	case err != nil && !e.isLoopback():
		addr = g.addressFor(e.host)
	case !addr.IsLoopback():
		addr = netip.AddrFrom4([4]byte{127, 0, 0, 1})
	}
	inside := netip.AddrPortFrom(addr, uint16(e.port))
	known := slices.ContainsFunc(g.forwards, func(f forward) bool {
		return f.outside == e || f.inside == inside && f.outside.isLoopback() && e.isLoopback()
	})
	if !known && e.port >= firstOpenPort {
		g.forwards = append(g.forwards, forward{inside, e})
	}
}

// addressFor gives each name a loopback address of its own, so that two
// services can have the same port.
func (g *gateway) addressFor(name string) netip.Addr {
	addr := netip.AddrFrom4([4]byte{127, 0, 2, 1})
	for _, f := range g.forwards {
		if f.outside.host == name {
			return f.inside.Addr()
		}
		addr = addr.Next()
	}
	return addr
}

// hostsFile is the run's /etc/hosts. It has no other way to resolve a name.
func (g *gateway) hostsFile() []byte {
	file := []byte("127.0.0.1 localhost " + sandboxHostname + "\n::1 ip6-localhost\n")
	for _, f := range g.forwards {
		if _, err := netip.ParseAddr(f.outside.host); err != nil && !f.outside.isLoopback() {
			file = fmt.Appendf(file, "%s %s\n", f.inside.Addr(), f.outside.host)
		}
	}
	return file
}

// addresses lists where the helper has to listen, the proxy first.
func (g *gateway) addresses() []string {
	addresses := []string{proxyAddress}
	for _, f := range g.forwards {
		addresses = append(addresses, f.inside.String())
	}
	return addresses
}

// serve takes over listeners, which are in the order of addresses. It outlasts
// the run's context, because a command needs the network during its grace.
func (g *gateway) serve(listeners []net.Listener) {
	ctx, stop := context.WithCancel(context.Background())
	g.stop = stop
	for i, listener := range listeners {
		listener = &limitedListener{listener, make(chan struct{}, maxConnections), ctx.Done()}
		context.AfterFunc(ctx, func() { listener.Close() })
		if i == 0 {
			g.serving.Go(func() { g.proxy.serve(ctx, listener) })
		} else {
			g.serving.Go(func() { g.carry(ctx, listener, g.forwards[i-1].outside) })
		}
	}
}

func (g *gateway) carry(ctx context.Context, listener net.Listener, to endpoint) {
	for {
		client, err := listener.Accept()
		if err != nil {
			return
		}
		g.serving.Go(func() {
			defer client.Close()
			server, err := g.proxy.network.dial(ctx, "tcp", to.String())
			if err != nil {
				g.proxy.unreachable.add(to.String())
				return
			}
			defer server.Close()
			splice(ctx, client, server)
		})
	}
}

// close ends every connection.
func (g *gateway) close() (refused, unreachable []string) {
	unreachable = g.proxy.unreachable.all() // before the dials that are cut short below
	g.stop()
	g.serving.Wait()
	return g.proxy.refused.all(), unreachable
}
