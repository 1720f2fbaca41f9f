package image

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"time"

	"github.com/atelier-works/factory/internal/mirrors"
	"github.com/atelier-works/factory/internal/work"
)

const maxRedirects = 10

// outage is a registry that cannot be reached, has fallen silent or has broken off.
type outage struct{ err error }

func (o *outage) Error() string { return o.err.Error() }

func (o *outage) Unwrap() error { return o.err }

// transport carries every request of a pull. A registry chooses where its tokens and layers are
// fetched, so the inner one is the sandbox's, which refuses a private host that is not listed.
type transport struct {
	inner    http.RoundTripper
	patience time.Duration
}

func (t *transport) RoundTrip(request *http.Request) (*http.Response, error) {
	if redirectsBefore(request) > maxRedirects {
		return nil, fmt.Errorf("its registry redirects more than %d times", maxRedirects)
	}
	ctx, cancel := context.WithCancelCause(request.Context())
	watchdog := time.AfterFunc(t.patience, func() { cancel(fmt.Errorf("%s said nothing for %s", request.URL.Host, t.patience)) })
	defer watchdog.Stop()
	response, err := t.inner.RoundTrip(request.WithContext(ctx))
	if err != nil {
		defer cancel(nil)
		if errors.Is(err, mirrors.ErrClosedHost) {
			return nil, notAllowed("leads to "+work.Code(request.URL.Host)+", which is not on the public internet", request.URL.Host)
		}
		return nil, outageOf(ctx, err)
	}
	response.Body = &watchedBody{ReadCloser: response.Body, ctx: ctx, cancel: cancel, watchdog: watchdog, patience: t.patience}
	return response, nil
}

func redirectsBefore(request *http.Request) (count int) {
	for ; request.Response != nil; request = request.Response.Request {
		count++
	}
	return count
}

func outageOf(ctx context.Context, err error) *outage {
	if cause := context.Cause(ctx); cause != nil {
		return &outage{cause}
	}
	return &outage{err}
}

// watchedBody gives up on a response that falls silent. The time between two reads is the reader's own.
type watchedBody struct {
	io.ReadCloser
	ctx      context.Context
	cancel   context.CancelCauseFunc
	watchdog *time.Timer
	patience time.Duration
}

func (b *watchedBody) Read(p []byte) (int, error) {
	b.watchdog.Reset(b.patience)
	defer b.watchdog.Stop()
	n, err := b.ReadCloser.Read(p)
	if err != nil && !errors.Is(err, io.EOF) {
		err = outageOf(b.ctx, err)
	}
	return n, err
}

func (b *watchedBody) Close() error {
	defer b.cancel(nil)
	return b.ReadCloser.Close()
}
