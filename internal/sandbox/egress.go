package sandbox

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"net"
	"net/netip"
	"net/url"
	"slices"
	"sync"

	"github.com/atelier-works/factory/internal/mirrors"
)

const (
	// proxyAddress is in the run's own network, above the ephemeral ports.
	proxyAddress = "127.0.0.1:61080"
	// firstOpenPort is the lowest port that can be opened without privileges.
	firstOpenPort = 1024
	// maxConnections, for each listener, keeps a run from using up the daemon's descriptors.
	maxConnections = 256
)

// proxyUser goes with the password of a proxy on the host's own loopback.
const proxyUser = "factory"

// egress is one run's way to other hosts: a proxy and forwarded ports. Under bubblewrap it is the only one.
type egress struct {
	proxy    *proxy
	url      *url.URL // of the proxy, as the run sees it
	forwards []forward
	stop     context.CancelFunc
	serving  sync.WaitGroup
}

// forward carries connections to an address inside on to a host outside.
type forward struct {
	inside  netip.AddrPort
	outside endpoint
}

func (s *Sandbox) newEgress(spec Spec) (*egress, error) {
	out := &egress{proxy: s.newProxy(), url: &url.URL{Scheme: "http", Host: proxyAddress}, stop: func() {}}
	for _, mirror := range s.fronts.own {
		if mirror.isLoopback() {
			out.addForward(mirror)
		}
	}
	for i, text := range slices.Concat(spec.Services, spec.Hosts) {
		e, err := parseEndpoint(text)
		if err != nil {
			return nil, err
		}
		out.proxy.rules = append(out.proxy.rules, hostRule{host: e.host, port: e.port})
		if isService := i < len(spec.Services); isService {
			out.addForward(e)
		}
	}
	// Clients keep loopback away from the proxy, for the sake of their own servers.
	for _, rule := range out.proxy.rules {
		if e := (endpoint{rule.host, rule.port}); e.isLoopback() && !rule.wildcard {
			out.addForward(e)
		}
	}
	return out, nil
}

func (out *egress) addForward(e endpoint) {
	addr, err := netip.ParseAddr(e.host)
	switch {
	case err != nil && !e.isLoopback():
		addr = out.addressFor(e.host)
	case !addr.IsLoopback():
		addr = netip.AddrFrom4([4]byte{127, 0, 0, 1})
	}
	inside := netip.AddrPortFrom(addr, uint16(e.port))
	known := slices.ContainsFunc(out.forwards, func(f forward) bool {
		return f.outside == e || f.inside == inside && f.outside.isLoopback() && e.isLoopback()
	})
	if !known && e.port >= firstOpenPort {
		out.forwards = append(out.forwards, forward{inside, e})
	}
}

// addressFor gives each name a loopback address of its own, so that two
// services can have the same port.
func (out *egress) addressFor(name string) netip.Addr {
	addr := netip.AddrFrom4([4]byte{127, 0, 2, 1})
	for _, f := range out.forwards {
		if f.outside.host == name {
			return f.inside.Addr()
		}
		addr = addr.Next()
	}
	return addr
}

// hostsFile is the run's /etc/hosts. It has no other way to resolve a name.
func (out *egress) hostsFile() []byte {
	file := []byte("127.0.0.1 localhost " + sandboxHostname + "\n::1 ip6-localhost\n")
	for _, f := range out.forwards {
		if _, err := netip.ParseAddr(f.outside.host); err != nil && !f.outside.isLoopback() {
			file = fmt.Appendf(file, "%s %s\n", f.inside.Addr(), f.outside.host)
		}
	}
	return file
}

// addresses lists where the helper has to listen, the proxy first.
func (out *egress) addresses() []string {
	addresses := []string{proxyAddress}
	for _, f := range out.forwards {
		addresses = append(addresses, f.inside.String())
	}
	return addresses
}

// serveOnHost starts the proxy of a run that shares the host's network.
func (out *egress) serveOnHost() error {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	out.proxy.password = rand.Text()
	out.url.Host, out.url.User = listener.Addr().String(), url.UserPassword(proxyUser, out.proxy.password)
	out.serve([]net.Listener{listener})
	return nil
}

// serve takes over listeners, which are in the order of addresses. It outlasts
// the run's context, because a command needs the network during its grace.
func (out *egress) serve(listeners []net.Listener) {
	if len(listeners) == 0 {
		return
	}
	ctx, stop := context.WithCancel(context.Background())
	out.stop = stop
	for i, listener := range listeners {
		listener = &limitedListener{listener, make(chan struct{}, maxConnections), ctx.Done()}
		context.AfterFunc(ctx, func() { listener.Close() })
		if i == 0 {
			out.serving.Go(func() { out.proxy.serve(ctx, listener) })
		} else {
			out.serving.Go(func() { out.carry(ctx, listener, out.forwards[i-1].outside) })
		}
	}
}

func (out *egress) carry(ctx context.Context, listener net.Listener, to endpoint) {
	for {
		client, err := listener.Accept()
		if err != nil {
			return
		}
		out.serving.Go(func() {
			defer client.Close()
			if _, fronted := out.proxy.fronts.schemes[to]; fronted {
				out.proxy.intercept(ctx, client, to)
				return
			}
			server, err := out.proxy.network.dial(ctx, "tcp", to.String())
			if err != nil {
				out.proxy.unreachable.add(to.String())
				return
			}
			defer server.Close()
			splice(ctx, client, server)
		})
	}
}

// close ends every connection, and says what the run did not reach.
func (out *egress) close() (missed Missed) {
	p := out.proxy
	for _, fault := range p.front.Faults() {
		if fault.Code == mirrors.Down {
			p.unreachable.add(fault.Host)
		}
		missed.MirrorFault = cmp.Or(missed.MirrorFault, fault.Reason)
	}
	missed.UnreachableHosts = p.unreachable.all() // before the dials that are cut short below
	out.stop()
	out.serving.Wait()
	p.fetcher.close()
	missed.RefusedHosts = p.refused.all()
	return missed
}
