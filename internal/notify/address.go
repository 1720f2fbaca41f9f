package notify

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/atelier-works/factory/internal/secret"
	"github.com/atelier-works/factory/internal/work"
)

// Timeout bounds one request to a destination.
const Timeout = 15 * time.Second

// ParseAddress reads a destination's address. Its error does not repeat it.
func (s Service) ParseAddress(address secret.Value) (*url.URL, error) {
	parsed, err := url.Parse(address.Reveal())
	if err != nil || parsed.Host == "" || parsed.Scheme != "https" && parsed.Scheme != "http" {
		return nil, work.WithRemedy(errors.New(s.Variable+" is not a URL"), "copy it from "+s.Source)
	}
	return parsed, nil
}

// Answer is what a destination said to a request.
type Answer struct {
	Status int
	Body   string // its beginning, on one line
}

func (a Answer) String() string {
	return strings.TrimSuffix(fmt.Sprintf("%d %s: %s", a.Status, http.StatusText(a.Status), a.Body), ": ")
}

// Request sends JSON to an address. It follows no redirect, which would turn a POST into a GET
// that seems to succeed. Its errors leave out the address, and a rate limit is a ThrottledError.
func Request(ctx context.Context, method string, address *url.URL, header http.Header, body []byte) (Answer, error) {
	request, err := http.NewRequestWithContext(ctx, method, address.String(), bytes.NewReader(body))
	if err != nil {
		return Answer{}, work.WithoutURL(err)
	}
	maps.Copy(request.Header, header)
	request.Header.Set("Content-Type", "application/json")
	client := http.Client{Timeout: Timeout, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	response, err := client.Do(request)
	if err != nil {
		return Answer{}, work.WithoutURL(err)
	}
	defer response.Body.Close()
	if seconds, _ := strconv.Atoi(response.Header.Get("Retry-After")); response.StatusCode == http.StatusTooManyRequests && seconds > 0 {
		return Answer{}, ThrottledError{RetryAfter: time.Duration(min(seconds, 3600)) * time.Second}
	}
	said, _ := io.ReadAll(io.LimitReader(response.Body, 300)) // the status alone decides
	return Answer{Status: response.StatusCode, Body: work.Printable(work.Line(string(said)))}, nil
}
