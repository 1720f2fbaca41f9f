// Package github reads from and writes to GitHub, in factory's own types.
//
// A [Hub] holds the credentials, the connections and the cache. A [Client] is
// its view of one repository, addressed by numeric id, so that a rename changes
// nothing and whoever registers the old name receives nothing.
//
// Every error is one of those in errors.go, and a read that fails part of the
// way returns no result. Nothing is retried or paced here: a writer calls
// [Client.Pace], looks whether the write already happened, and then sends it.
package github

import (
	"cmp"
	"crypto/tls"
	"errors"
	"net"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/atelier-works/factory/internal/secret"
	"github.com/atelier-works/factory/internal/work"
)

const (
	publicURL      = "https://github.com"
	userAgent      = "factory"
	requestTimeout = 30 * time.Second
)

// Options configure a Hub. A repository is reached with its owner's token, or
// else with Token, or else as the App.
type Options struct {
	// URL is where people browse GitHub. Empty means https://github.com.
	URL   string
	Token secret.Value
	// Owners holds the tokens of particular owners, by login.
	Owners map[string]OwnerTokens
	AppID  int64
	// AppKey is the App's private key in PEM form.
	AppKey secret.Value
	// WritesPerMinute is the average that Client.Pace allows. Zero turns pacing off.
	WritesPerMinute int
	// Masker learns every token, given or minted.
	Masker *secret.Masker
	Clock  work.Clock
}

// OwnerTokens are the tokens for one owner's repositories. Either may be absent.
type OwnerTokens struct {
	Token secret.Value
	// ReadToken is used by Hub.Sweep, to spare the quota of the token that writes.
	ReadToken secret.Value
}

// Hub is the way to one GitHub host. It is safe for concurrent use.
type Hub struct {
	web, api      *url.URL
	graphqlURL    string
	timeout       time.Duration
	network       *http.Transport
	masker        *secret.Masker
	cache         *cache
	keys          *keyring
	now           func() time.Time
	recordAccount AccountRecorder
	instances     atomic.Int64 // how many share the allowance for writes

	mu      sync.Mutex
	renamed map[int64]string // by id, the present name of each repository that was asked for by an older one
}

// New builds a Hub without sending a request.
func New(opts Options) (*Hub, error) {
	web, err := url.Parse(strings.TrimRight(cmp.Or(opts.URL, publicURL), "/"))
	if err != nil || web.Host == "" || web.User != nil || (web.Scheme != "https" && web.Scheme != "http") {
		return nil, errors.New("github.url must be an address such as https://github.com, with no credentials in it")
	}
	web.Host = strings.ToLower(web.Host)
	h := &Hub{
		web:     web,
		timeout: requestTimeout,
		network: newNetwork(),
		masker:  cmp.Or(opts.Masker, new(secret.Masker)),
		cache:   newCache(cacheBudget),
		now:     opts.Clock.Now,
		renamed: map[int64]string{},
	}
	if h.isGitHubCom() || strings.HasSuffix(web.Host, ".ghe.com") { // Enterprise Cloud is laid out like github.com
		h.api = &url.URL{Scheme: "https", Host: "api." + web.Host, Path: "/"}
		h.graphqlURL = h.api.String() + "graphql"
	} else {
		h.api = &url.URL{Scheme: web.Scheme, Host: web.Host, Path: web.Path + "/api/v3/"}
		h.graphqlURL = web.String() + "/api/graphql"
	}
	if h.keys, err = newKeyring(h, opts); err != nil {
		return nil, err
	}
	return h, nil
}

// newNetwork trusts the system's roots, which SSL_CERT_FILE replaces.
func newNetwork() *http.Transport {
	return &http.Transport{
		Proxy:               http.ProxyFromEnvironment,
		DialContext:         (&net.Dialer{Timeout: 10 * time.Second, KeepAlive: 30 * time.Second}).DialContext,
		TLSClientConfig:     &tls.Config{MinVersion: tls.VersionTLS12},
		TLSHandshakeTimeout: 10 * time.Second,
		ForceAttemptHTTP2:   true,
		// Without pings, a dead connection would swallow every request until TCP gives up.
		HTTP2:               &http.HTTP2Config{SendPingTimeout: 20 * time.Second, PingTimeout: 10 * time.Second},
		MaxIdleConns:        32,
		MaxIdleConnsPerHost: 16,
		IdleConnTimeout:     50 * time.Second,
	}
}

// IsHost reports whether a host is that of GitHub's pages.
func (c *Client) IsHost(host string) bool { return strings.EqualFold(host, c.hub.web.Host) }

func (h *Hub) isGitHubCom() bool { return h.web.String() == publicURL }
