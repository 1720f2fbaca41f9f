// Package api serves the JSON routes. It is thin: it reads a request, calls the
// package that does the work, and writes the view or the error.
package api

import (
	"context"
	"crypto/subtle"
	"encoding/json"
	"log/slog"
	"net/http"
	"strings"
	"time"

	"github.com/atelier-works/factory/internal/approval"
	"github.com/atelier-works/factory/internal/item"
	"github.com/atelier-works/factory/internal/notify"
	"github.com/atelier-works/factory/internal/secret"
	"github.com/atelier-works/factory/internal/view"
)

// Prefix is the path under which the routes are served.
const Prefix = "/api/v1"

const (
	maxBodyBytes = 1 << 20
	deadline     = 30 * time.Second
)

// API is what the routes work with.
type API struct {
	Token     secret.Value
	Masker    *secret.Masker
	Log       *slog.Logger
	View      view.Reader
	Items     *item.Items
	Approvals *approval.Approvals
	Notifier  *notify.Notifier
	Upkeep    Upkeep
	Console   Console

	mux *http.ServeMux
}

// Handler serves everything under Prefix, to those who have the token.
func (a *API) Handler() http.Handler {
	a.mux = http.NewServeMux()
	a.itemRoutes()
	a.approvalRoutes()
	a.noticeRoutes()
	a.upkeepRoutes()
	a.consoleRoutes()
	a.mux.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) {
		a.fail(w, &problem{http.StatusNotFound, "not_found", "there is no route " + r.Method + " " + r.URL.Path})
	})
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
		if !strings.EqualFold(scheme, "Bearer") || subtle.ConstantTimeCompare([]byte(token), []byte(a.Token.Reveal())) != 1 {
			w.Header().Set("WWW-Authenticate", "Bearer")
			a.fail(w, &problem{http.StatusUnauthorized, "unauthorized",
				"send the API token as `Authorization: Bearer TOKEN`; it is FACTORY_API_TOKEN, or api-token in the state directory"})
			return
		}
		a.mux.ServeHTTP(w, r)
	})
}

// none is the body of a request that has none.
type none struct{}

// route adds a route whose body is decoded into In and whose reply is Out.
func route[In, Out any](a *API, method, path, _ string, handle func(*request, In) (Out, error)) {
	a.mux.HandleFunc(method+" "+Prefix+path, func(w http.ResponseWriter, r *http.Request) {
		ctx, cancel := context.WithTimeout(r.Context(), deadline)
		defer cancel()
		control := http.NewResponseController(w)
		_ = control.SetReadDeadline(time.Now().Add(deadline))
		_ = control.SetWriteDeadline(time.Now().Add(2 * deadline))

		in, err := decode[In](http.MaxBytesReader(w, r.Body, maxBodyBytes))
		if err != nil {
			a.fail(w, err)
			return
		}
		out, err := handle(&request{Request: r.WithContext(ctx)}, in)
		if err != nil {
			a.fail(w, err)
			return
		}
		reply(w, http.StatusOK, out)
	})
}

func reply[T any](w http.ResponseWriter, status int, body T) {
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("Cache-Control", "no-store")
	w.Header().Set("X-Content-Type-Options", "nosniff")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // only a client that has left makes this fail
}
