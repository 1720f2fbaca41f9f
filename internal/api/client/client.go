// Package client calls a running daemon's API.
package client

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/atelier-works/factory/internal/api"
	"github.com/atelier-works/factory/internal/secret"
)

// Client reaches one daemon.
type Client struct {
	URL   string
	Token secret.Value
	Actor string // the name that goes on the records
}

// Error is the daemon's refusal.
type Error struct {
	Status  int
	Code    string
	Message string
}

func (e *Error) Error() string { return e.Message }

// Get reads a route. The path starts after the API's prefix.
func Get[Out any](ctx context.Context, c Client, path string, query url.Values) (Out, error) {
	if len(query) > 0 {
		path += "?" + query.Encode()
	}
	return Do[Out](ctx, c, http.MethodGet, path, nil, nil)
}

// Post sends a body to a route.
func Post[Out, In any](ctx context.Context, c Client, path string, in In) (out Out, err error) {
	body, err := json.Marshal(in)
	if err != nil {
		return out, err
	}
	return Do[Out](ctx, c, http.MethodPost, path, nil, bytes.NewReader(body))
}

// Do makes any request and decodes its reply.
func Do[Out any](ctx context.Context, c Client, method, path string, header http.Header, body io.Reader) (out Out, err error) {
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	response, err := c.Send(ctx, method, path, header, body)
	if err != nil {
		return out, err
	}
	defer response.Body.Close()
	if err := json.NewDecoder(response.Body).Decode(&out); err != nil {
		return out, fmt.Errorf("read the reply of %s: %w", c.URL, err)
	}
	return out, nil
}

// Send returns a successful reply unread, and any other as an *Error.
func (c Client) Send(ctx context.Context, method, path string, header http.Header, body io.Reader) (*http.Response, error) {
	request, err := http.NewRequestWithContext(ctx, method, strings.TrimSuffix(c.URL, "/")+api.Prefix+path, body)
	if err != nil {
		return nil, fmt.Errorf("the daemon's address %q is not a URL: write it like http://127.0.0.1:8420", c.URL)
	}
	if header != nil {
		request.Header = header.Clone()
	}
	request.Header.Set("Authorization", "Bearer "+c.Token.Reveal())
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("User-Agent", api.CLIAgent)
	request.Header.Set(api.ActorHeader, c.Actor)
	response, err := http.DefaultClient.Do(request)
	if failed, ok := errors.AsType[*url.Error](err); ok {
		return nil, fmt.Errorf("no daemon answers at %s (%w); start `factory serve`, or set FACTORY_URL", c.URL, failed.Err)
	}
	if err != nil || response.StatusCode < http.StatusMultipleChoices {
		return response, err
	}
	defer response.Body.Close()
	var refusal api.ErrorBody
	if json.NewDecoder(response.Body).Decode(&refusal) != nil || refusal.Error.Message == "" {
		refusal.Error.Message = fmt.Sprintf("%s answered %s; check that it is factory's address", c.URL, response.Status)
	}
	return nil, &Error{Status: response.StatusCode, Code: refusal.Error.Code, Message: refusal.Error.Message}
}
