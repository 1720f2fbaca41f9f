// Package gateway stands between an agent and the service that it calls. The agent gets a
// Pass: an address on loopback and a placeholder, both good for one run. The gateway puts in
// the real credential, streams each reply through, counts its tokens on the way, and
// refuses the next request once the run's cap is spent.
package gateway

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"

	"golang.org/x/net/http/httpproxy"

	"github.com/atelier-works/factory/internal/secret"
	"github.com/atelier-works/factory/internal/work"
)

// Gateway opens passes. It is safe for concurrent use and needs no closing.
type Gateway struct {
	// Client reaches the outside through the daemon's proxy, trusts its private authorities,
	// follows no redirect and has no deadline of its own.
	Client *http.Client
	// Roots are those authorities, or nil if they are just the system's.
	Roots *x509.CertPool
	// Masker keeps credentials out of what an upstream sends back.
	Masker *secret.Masker
}

// New returns a gateway that also trusts the certificates in NODE_EXTRA_CA_CERTS, as the agents do.
func New(masker *secret.Masker) (*Gateway, error) {
	g := &Gateway{Masker: masker}
	if file := os.Getenv("NODE_EXTRA_CA_CERTS"); file != "" {
		var err error
		if g.Roots, err = rootsWith(file); err != nil {
			return nil, work.WithRemedy(fmt.Errorf("read NODE_EXTRA_CA_CERTS: %w", err), "name a file of PEM certificates, or unset it")
		}
	}
	transport := http.DefaultTransport.(*http.Transport).Clone()
	proxyFor := httpproxy.FromEnvironment().ProxyFunc()
	transport.Proxy = func(r *http.Request) (*url.URL, error) { return proxyFor(r.URL) }
	transport.MaxIdleConnsPerHost, transport.TLSClientConfig = maxInFlight, &tls.Config{RootCAs: g.Roots}
	g.Client = &http.Client{Transport: transport, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	return g, nil
}

func rootsWith(file string) (*x509.CertPool, error) {
	extra, err := os.ReadFile(file)
	if err != nil {
		return nil, err
	}
	roots, err := x509.SystemCertPool()
	if err == nil && !roots.AppendCertsFromPEM(extra) {
		err = errors.New(file + " holds no certificate")
	}
	return roots, err
}

// Upstream is a service, and the protocol that is spoken with it.
type Upstream struct {
	// Route says where an agent's request goes, or that it may not pass. It should build the
	// address from parts that it has checked, and never from the request's path as it came.
	Route func(r *http.Request, body []byte) (Call, bool)
	// Headers are the beginnings, in lower case, of the names of the agent's headers that are
	// passed on, beside Accept, Content-Type and User-Agent.
	Headers []string
	// Authorize puts the real credential into a request that is otherwise complete.
	Authorize func(r *http.Request, body []byte) error
	// Echoes says that a reply which succeeds may hold the credential too, and so is masked.
	Echoes bool

	// The rest serves paid calls.

	// Read adds one JSON document to what is known of a reply: an event of a stream, or a whole body.
	Read func(document []byte, reply *Reply)
	// ListPrice is the maker's price of a model, if factory knows it.
	ListPrice func(model string) (Price, bool)
	// Guess stands in for the price of a model that has none. Without it, such a model is refused.
	Guess *Price
}

// Call is a request that may pass.
type Call struct {
	URL *url.URL
	// Model is set if the call is paid for. Only such a call is counted, and held to the cap.
	Model string
}

// Send is how the daemon itself calls an upstream, with its credential. The caller closes the body.
func (g *Gateway) Send(ctx context.Context, upstream Upstream, request *http.Request, body []byte) (*http.Response, error) {
	request = request.WithContext(ctx)
	if err := upstream.Authorize(request, body); err != nil {
		return nil, &CredentialError{err}
	}
	response, err := g.Client.Do(request)
	err = work.WithoutURL(err)
	if _, untrusted := errors.AsType[x509.UnknownAuthorityError](err); untrusted {
		return nil, work.WithRemedy(err, "name your company's certificate authority in NODE_EXTRA_CA_CERTS")
	} else if err != nil {
		return nil, err
	}
	if err := checkAnswerer(response); err != nil {
		_ = response.Body.Close() // nothing of it is wanted
		return nil, err
	}
	return response, nil
}

// CredentialError says that no credential could be had for a request.
type CredentialError struct{ Cause error }

func (e *CredentialError) Error() string { return "get a credential: " + e.Cause.Error() }
func (e *CredentialError) Unwrap() error { return e.Cause }
