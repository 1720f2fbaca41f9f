package gateway

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/subtle"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"strings"
	"sync"
	"time"

	"golang.org/x/net/netutil"
)

// Terms are what one run may do.
type Terms struct {
	// CapUSD is the spend at which paid calls are refused.
	CapUSD float64
	// Prices win over the upstream's list.
	Prices Prices
	// Silence is the longest that the upstream may send nothing. The default is ten minutes.
	Silence time.Duration
	// OnUsage, if set, gets each new total, one at a time and never after Close. It must not block.
	OnUsage func(Usage)
	// OnHeader, if set, gets the header of each reply to a paid call, and never after Close. It must not block.
	OnHeader func(http.Header)
}

// Pass is one run's way to an upstream.
type Pass struct {
	// Address is the host:port on loopback, for sandbox.Spec.Hosts, and URL the agent's base URL.
	Address, URL string
	// Placeholder is the agent's credential: a bearer token, or the value of X-Api-Key or Api-Key.
	Placeholder string

	gateway  *Gateway
	upstream Upstream
	terms    Terms
	ledger   *ledger
	server   *http.Server
	places   chan struct{} // one for each request whose body is held

	open context.Context
	end  context.CancelFunc
	// serving is held for reading by each request, so that Close can wait for the last count.
	serving sync.RWMutex

	mu      sync.Mutex
	failure *Failure
}

const (
	// maxConnections keeps a run from using up the daemon's descriptors.
	maxConnections = 64
	// maxInFlight bounds the memory that a run's requests take. Further ones wait.
	maxInFlight = 12
)

// Open starts a pass, which the caller must Close.
func (g *Gateway) Open(upstream Upstream, terms Terms) (*Pass, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, fmt.Errorf("open the gateway: %w", err)
	}
	terms.Silence = cmp.Or(terms.Silence, 10*time.Minute)
	p := &Pass{
		Address: listener.Addr().String(), URL: "http://" + listener.Addr().String(), Placeholder: "factory-" + rand.Text(),
		gateway: g, upstream: upstream, terms: terms, ledger: newLedger(terms), places: make(chan struct{}, maxInFlight),
	}
	p.open, p.end = context.WithCancel(context.Background())
	p.server = &http.Server{
		Handler: http.HandlerFunc(p.serve), ReadHeaderTimeout: 30 * time.Second, MaxHeaderBytes: 64 << 10,
		ErrorLog: log.New(io.Discard, "", 0), // a run's bad requests are not the operator's news
	}
	go func() { _ = p.server.Serve(netutil.LimitListener(listener, maxConnections)) }() // it ends with Close
	return p, nil
}

// Close cuts off the requests in flight and makes the placeholder worthless. Usage is then final.
func (p *Pass) Close() {
	p.end()
	_ = p.server.Close() // nothing is left to do about a listener that does not close
	p.serving.Lock()
	defer p.serving.Unlock()
}

// Usage is what the run has used so far.
func (p *Pass) Usage() Usage { return p.ledger.usage() }

// CapMet reports whether a request was refused for the cap.
func (p *Pass) CapMet() bool { return p.ledger.refused() }

// Failure is how the latest request that went upstream failed, or nil if it did not.
func (p *Pass) Failure() *Failure {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.failure
}

func (p *Pass) setFailure(failure *Failure) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.failure = failure
}

func (p *Pass) presentedIn(header http.Header) bool {
	for _, value := range []string{strings.TrimPrefix(header.Get("Authorization"), "Bearer "), header.Get("X-Api-Key"), header.Get("Api-Key")} {
		if subtle.ConstantTimeCompare([]byte(value), []byte(p.Placeholder)) == 1 {
			return true
		}
	}
	return false
}
