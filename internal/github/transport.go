package github

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	gh "github.com/google/go-github/v88/github"

	"github.com/atelier-works/factory/internal/secret"
	"github.com/atelier-works/factory/internal/work"
)

const maxAnswer = 32 << 20

// route is the RoundTripper under go-github and githubv4. It signs a request,
// addresses it by repository id, revalidates what is cached, and classifies
// every failure before either library can blur it. Each call builds its own.
type route struct {
	hub *Hub
	key *credential
	// repo, if set, replaces the name in every path under repos/.
	repo *Client
	// uncached is for callers that keep the ETag themselves.
	uncached bool

	graph, mutation bool
	faults          []fieldError // of the last GraphQL answer
}

func (r *route) rest() *gh.Client { return r.hub.restOver(r.client()) }

// restOver turns off go-github's own idea of the rate limit, which would fail calls before they reach the route.
func (h *Hub) restOver(client *http.Client) *gh.Client {
	// It fails only for a nil client or an address that does not parse.
	rest, _ := gh.NewClient(gh.WithHTTPClient(client), gh.WithURLs(new(h.api.String()), nil), gh.WithDisableRateLimitCheck())
	return rest
}

// getAs reads a path of REST into a type of factory's own.
func getAs[T any](ctx context.Context, via *route, path string, opts ...gh.RequestOption) (value T, resp *gh.Response, err error) {
	rest := via.rest()
	req, err := rest.NewRequest(ctx, http.MethodGet, path, nil, opts...)
	if err == nil {
		resp, err = rest.Do(req, &value)
	}
	return value, resp, err
}

// client follows no redirect, because net/http would replay a DELETE as a GET
// and report success.
func (r *route) client() *http.Client {
	return &http.Client{
		Transport:     r,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
}

func (h *Hub) route(owner string) *route { return &route{hub: h, key: h.keys.forOwner(owner)} }

func (c *Client) route() *route { return &route{hub: c.hub, key: c.key(), repo: c} }

func (c *Client) key() *credential { return c.hub.keys.forOwner(c.owner) }

func (c *Client) rest() *gh.Client { return c.route().rest() }

// RoundTrip implements http.RoundTripper. The body that it returns is in memory.
func (r *route) RoundTrip(req *http.Request) (*http.Response, error) {
	resp, err := r.send(req)
	return resp, r.hub.keys.nameLimited(err, r.key)
}

func (r *route) send(req *http.Request) (*http.Response, error) {
	if req.Body != nil {
		defer req.Body.Close()
	}
	address, err := r.address(req.URL)
	if err != nil {
		return nil, err
	}
	resp, err := r.attempt(req, address)
	if errors.Is(err, ErrTokenRefused) && r.key.installation != nil {
		// The refused token is forgotten, and a refused request changed nothing.
		resp, err = r.attempt(req, address)
	}
	if errors.Is(err, errGoneOrRetired) {
		return nil, r.explainGone(req, err)
	}
	if err != nil || !moved(resp.StatusCode) {
		return resp, err
	}
	target, err := resp.Location()
	if r.repo == nil && req.Method == http.MethodGet && err == nil && sameOrigin(target, r.hub.api) {
		return r.attempt(req, target)
	}
	// An id never moves, so what did is the issue, into another repository.
	if r.repo != nil && !r.graph && strings.Contains(address.Path, "/issues/") {
		return nil, fmt.Errorf("%w (transferred to another repository)", ErrGone)
	}
	return nil, &UnavailableError{Err: work.WithRemedy(errors.New("redirected elsewhere"), "check github.url")}
}

func moved(status int) bool {
	return status == http.StatusMovedPermanently ||
		status == http.StatusTemporaryRedirect || status == http.StatusPermanentRedirect
}

func sameOrigin(a, b *url.URL) bool { return a.Scheme == b.Scheme && strings.EqualFold(a.Host, b.Host) }

// address turns repos/OWNER/NAME into repositories/ID.
func (r *route) address(u *url.URL) (*url.URL, error) {
	if r.repo == nil || r.graph {
		return u, nil
	}
	rest, ok := strings.CutPrefix(u.RequestURI(), r.hub.api.EscapedPath()+"repos/"+r.repo.FullName())
	if !ok || r.repo.id <= 0 {
		problem := fmt.Sprintf("%q with id %d is not a repository", r.repo.FullName(), r.repo.id)
		return nil, &InvalidError{Messages: []string{problem}}
	}
	return url.Parse(r.hub.api.String() + "repositories/" + strconv.FormatInt(r.repo.id, 10) + rest)
}

func (r *route) attempt(original *http.Request, address *url.URL) (*http.Response, error) {
	if err := r.key.meter.blocked(r.hub.now()); err != nil {
		return nil, err
	}
	token, err := r.key.token(original.Context())
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(original.Context(), r.hub.timeout)
	defer cancel()
	req := original.Clone(ctx)
	req.URL = address
	if req.GetBody != nil {
		if req.Body, err = req.GetBody(); err != nil {
			return nil, err
		}
	}
	req.Header.Set("User-Agent", userAgent)
	if !token.IsZero() {
		req.Header.Set("Authorization", "Bearer "+token.Reveal())
	}
	resp, err := r.exchange(req, token)
	if errors.Is(err, ErrTokenRefused) && r.key.installation != nil {
		r.key.installation.forget(token)
	}
	return resp, err
}

func (r *route) exchange(req *http.Request, token secret.Value) (*http.Response, error) {
	write := r.mutation || (!r.graph && req.Method != http.MethodGet)
	cacheable := req.Method == http.MethodGet && !r.uncached
	key := cacheKey(token, req.URL)
	var kept cachedAnswer
	if cacheable {
		if kept = r.hub.cache.get(key); kept.etag != "" {
			req.Header.Set("If-None-Match", kept.etag)
		}
	}

	defer work.WaitingFor(req.Context(), "GitHub")()
	resp, err := r.hub.network.RoundTrip(req)
	if err != nil {
		return nil, r.hub.networkError(err, write)
	}
	body, err := io.ReadAll(io.LimitReader(resp.Body, maxAnswer+1))
	_ = resp.Body.Close()
	if err != nil {
		return nil, r.hub.networkError(err, write)
	}
	r.key.meter.observe(resp.Header)

	switch status := resp.StatusCode; {
	case len(body) > maxAnswer:
		return nil, unavailable(fmt.Errorf("the answer exceeds %d MiB", maxAnswer>>20), write)
	case status >= http.StatusBadRequest:
		return nil, r.classify(resp, body, write)
	case status == http.StatusNotModified && kept.etag != "":
		resp.StatusCode, body = http.StatusOK, kept.body
		resp.Header.Set("Link", kept.link)
	case status >= http.StatusMultipleChoices, mayBeEmpty(req, status):
	case !isWholeJSON(body):
		return nil, unavailable(errors.New("the answer is cut short or is not JSON"), write)
	case r.graph:
		if err := r.noteFaults(body, resp.Header); err != nil {
			return nil, err
		}
	case cacheable:
		r.hub.cache.put(key, cachedAnswer{etag: resp.Header.Get("Etag"), link: resp.Header.Get("Link"), body: body})
	}
	resp.Body, resp.ContentLength = io.NopCloser(bytes.NewReader(body)), int64(len(body))
	return resp, nil
}

// networkError masks, because net/http quotes what it cannot parse.
func (h *Hub) networkError(err error, write bool) error {
	fault := unavailable(work.WithoutURL(err), write)
	if h.masker.Contains(fault.Err.Error()) {
		fault.Err = errors.New(h.quote(fault.Err.Error()))
	}
	return fault
}

// mayBeEmpty reports whether the answer may be empty. go-github would take any
// empty answer for an empty list.
func mayBeEmpty(req *http.Request, status int) bool {
	return (status == http.StatusNoContent && (req.Method == http.MethodDelete || strings.Contains(req.URL.Path, "/teams/"))) ||
		(req.Method == http.MethodPost && strings.HasSuffix(req.URL.Path, "/rerun-failed-jobs"))
}

func isWholeJSON(body []byte) bool {
	body = bytes.TrimSpace(body)
	return json.Valid(body) && (body[0] == '{' || body[0] == '[')
}
