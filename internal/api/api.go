// Package api serves the JSON routes. It is thin: it reads a request, calls the
// package that does the work, and writes the view or the error.
package api

import (
	"context"
	"crypto/subtle"
	"encoding/json"
	"io"
	"log/slog"
	"net/http"
	"strings"
	"time"

	"github.com/atelier-works/factory/internal/approval"
	"github.com/atelier-works/factory/internal/claim"
	"github.com/atelier-works/factory/internal/config"
	"github.com/atelier-works/factory/internal/item"
	"github.com/atelier-works/factory/internal/notify"
	"github.com/atelier-works/factory/internal/pause"
	"github.com/atelier-works/factory/internal/pipeline"
	"github.com/atelier-works/factory/internal/schedule"
	"github.com/atelier-works/factory/internal/secret"
	"github.com/atelier-works/factory/internal/view"
	"github.com/atelier-works/factory/internal/work"
)

// Prefix is the path under which the routes are served.
const Prefix = "/api/v1"

// API is what the routes work with.
type API struct {
	Token     secret.Value
	Masker    *secret.Masker
	Log       *slog.Logger
	Config    func() *config.Config
	FindRepo  func(ctx context.Context, name string) (work.Repo, error)
	View      view.Reader
	Items     *item.Items
	Approvals *approval.Approvals
	Claims    *claim.Claims
	Notifier  *notify.Notifier
	Pauses    *pause.Pauses
	Scheduler *schedule.Scheduler
	Stages    *pipeline.Stages

	Backup     func(context.Context, io.Writer) error
	SignInLink func(ctx context.Context, name string) (url string, expiresAt time.Time, err error)

	mux        *http.ServeMux
	operations []*operation
}

// Handler serves everything under Prefix, to those who have the token.
func (a *API) Handler() http.Handler {
	a.mux = http.NewServeMux()
	a.itemRoutes()
	a.approvalRoutes()
	a.intakeRoutes()
	a.workflowRoutes()
	a.noticeRoutes()
	a.holdRoutes()
	a.scheduleRoutes()
	a.costRoutes()
	a.auditRoutes()
	a.backupRoutes()
	a.consoleRoutes()
	a.documentRoutes()
	a.mux.HandleFunc("/", a.noRoute)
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

// noRoute tells a wrong method from a wrong path.
func (a *API) noRoute(w http.ResponseWriter, r *http.Request) {
	var allowed []string
	for _, method := range []string{http.MethodGet, http.MethodPost, http.MethodDelete} {
		if _, pattern := a.mux.Handler(&http.Request{Method: method, URL: r.URL}); pattern != "/" {
			allowed = append(allowed, method)
		}
	}
	path := work.Shorten(r.URL.EscapedPath(), 200)
	if len(allowed) == 0 {
		a.fail(w, &problem{http.StatusNotFound, "not_found", "there is no route " + path + "; " + Prefix + "/openapi.json lists them"})
		return
	}
	w.Header().Set("Allow", strings.Join(allowed, ", "))
	a.fail(w, &problem{http.StatusMethodNotAllowed, "method_not_allowed", "method: " + path + " takes " + strings.Join(allowed, " or ")})
}

func reply[T any](w http.ResponseWriter, status int, body T) {
	w.Header().Set("Content-Type", jsonType)
	w.Header().Set("Cache-Control", "no-store")
	w.Header().Set("X-Content-Type-Options", "nosniff")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // only a client that has left makes this fail
}
