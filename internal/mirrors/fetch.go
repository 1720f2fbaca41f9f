package mirrors

import (
	"context"
	"crypto/tls"
	"errors"
	"io"
	"maps"
	"net/http"
	"slices"

	"github.com/atelier-works/factory/internal/work"
)

const maxRedirects = 10

// fetch asks a mirror, and follows its redirects. The credential goes along until one leaves the mirror's origin.
func (f *Front) fetch(ctx context.Context, m Mirror, method, address string, header http.Header) (*http.Response, error) {
	request, err := http.NewRequestWithContext(ctx, method, address, nil)
	if err != nil {
		return nil, err
	}
	maps.Copy(request.Header, header)
	if value := m.authorization(); value != "" {
		request.Header.Set("Authorization", value)
	}
	client := http.Client{Transport: f.transport, CheckRedirect: func(next *http.Request, via []*http.Request) error {
		return f.redirect(m, next, via)
	}}
	reply, err := client.Do(request)
	err = work.WithoutURL(err)
	if _, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return nil, m.untrusted(err)
	}
	if _, named := errors.AsType[*Fault](err); err != nil && !named && !errors.Is(err, ErrClosedHost) {
		err = m.down("gives no answer", err)
	}
	return reply, err
}

func (f *Front) redirect(m Mirror, next *http.Request, via []*http.Request) error {
	next.Header.Del("Referer")
	// net/http would keep it for another port, or for a name under the mirror's.
	if slices.ContainsFunc(append(via, next), func(r *http.Request) bool { return !sameOrigin(m.URL, r.URL) }) {
		next.Header.Del("Authorization")
	}
	_, stays := below(m.URL, next.URL)
	switch {
	case f.secrets.Contains(next.URL.String()):
		return m.echoes()
	case len(via) > maxRedirects:
		return m.unusable("redirects in a circle")
	case via[len(via)-1].URL.Scheme == "https" && next.URL.Scheme != "https":
		return m.unusable("redirects from https to http")
	case stays && m.Kind == PyPI && via[0].Context().Value(ownRequest{}) == nil:
		return http.ErrUseLastResponse // an index links by relative paths, so the client has to know where it is
	}
	return nil
}

// ownRequest marks the context of a request whose reply no client gets.
type ownRequest struct{}

// ask is fetch for what the daemon itself wants to know.
func (f *Front) ask(ctx context.Context, m Mirror, path, accept string) (*http.Response, error) {
	return f.fetch(context.WithValue(ctx, ownRequest{}, true), m, http.MethodGet, m.URL.String()+path, http.Header{"Accept": {accept}})
}

// pass sends a reply on, unless it holds a credential.
func (f *Front) pass(w http.ResponseWriter, m Mirror, reply *http.Response) error {
	header := pick(reply.Header, "Content-Type", "Content-Length", "Content-Encoding", "Cache-Control", "Etag", "Last-Modified", "Location")
	for name := range header {
		if f.secrets.Contains(header.Get(name)) {
			return m.echoes()
		}
	}
	maps.Copy(w.Header(), header)
	w.WriteHeader(reply.StatusCode)

	// The end of what was read is held back, since a secret may begin there.
	window := make([]byte, 0, f.longest+64<<10)
	for {
		n, err := reply.Body.Read(window[len(window):cap(window)])
		window = window[:len(window)+n]
		safe := max(0, len(window)-f.longest)
		switch {
		case f.longest > 0 && f.secrets.Contains(string(window)):
			return m.echoes()
		case errors.Is(err, io.EOF):
			_, err = w.Write(window)
			return err
		case err != nil:
			return m.down("broke off a download", err)
		}
		if _, err := w.Write(window[:safe]); err != nil {
			return err
		}
		window = append(window[:0], window[safe:]...)
	}
}
