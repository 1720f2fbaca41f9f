package github

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"

	"github.com/atelier-works/factory/internal/secret"
	"github.com/atelier-works/factory/internal/work"
)

const maxRedirects = 5

// download is a GET outside the API.
type download struct {
	address *url.URL
	// token goes with the first request only, never along a redirect.
	token secret.Value
	// allow vets the target of each redirect.
	allow func(*url.URL) error
}

// download hands the body to read. Its errors never hold an address, because
// those of stored files are signed.
func (h *Hub) download(ctx context.Context, d download, read func(io.Reader) error) error {
	ctx, cancel := context.WithTimeout(ctx, 2*h.timeout)
	defer cancel()
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, d.address.String(), nil)
	if err != nil {
		return work.WithoutURL(err)
	}
	req.Header.Set("User-Agent", userAgent)
	if !d.token.IsZero() {
		req.Header.Set("Authorization", "Bearer "+d.token.Reveal())
	}
	client := http.Client{Transport: h.network, CheckRedirect: func(next *http.Request, via []*http.Request) error {
		next.Header.Del("Authorization")
		next.Header.Del("Referer")
		if len(via) > maxRedirects {
			return fmt.Errorf("%w (redirected in circles)", ErrNotFound)
		}
		return d.allow(next.URL)
	}}
	resp, err := client.Do(req)
	if err != nil {
		return work.WithoutURL(err)
	}
	defer resp.Body.Close()
	switch status := resp.StatusCode; {
	case status == http.StatusOK:
		return read(resp.Body)
	case status >= http.StatusInternalServerError, status == http.StatusTooManyRequests:
		return &UnavailableError{Err: errors.New(http.StatusText(status))}
	default:
		// Even a 401 is about this file, and says nothing of the token.
		return fmt.Errorf("%w (status %d)", ErrNotFound, status)
	}
}
