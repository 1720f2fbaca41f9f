// Package console serves the pages on which people read drafts, decide and
// follow the work. It is thin: a page reads a view and fills a template, and a
// form calls the package that does the work.
package console

import (
	"context"
	"html/template"
	"log/slog"
	"net/http"
	"sync"

	"github.com/atelier-works/factory/internal/approval"
	"github.com/atelier-works/factory/internal/claim"
	"github.com/atelier-works/factory/internal/config"
	"github.com/atelier-works/factory/internal/db"
	"github.com/atelier-works/factory/internal/github"
	"github.com/atelier-works/factory/internal/item"
	"github.com/atelier-works/factory/internal/notify"
	"github.com/atelier-works/factory/internal/pause"
	"github.com/atelier-works/factory/internal/pipeline"
	"github.com/atelier-works/factory/internal/schedule"
	"github.com/atelier-works/factory/internal/secret"
	"github.com/atelier-works/factory/internal/syntax"
	"github.com/atelier-works/factory/internal/view"
	"github.com/atelier-works/factory/internal/work"
)

// Options is what the Console works with.
type Options struct {
	Config func() *config.Config
	// LocalURL is where this host reaches the daemon.
	LocalURL string
	// APIToken is the source of the key that signs approval links.
	APIToken    secret.Value
	OAuthSecret secret.Value
	Masker      *secret.Masker
	Log         *slog.Logger

	DB        *db.DB
	Hub       *github.Hub
	View      view.Reader
	Items     *item.Items
	Approvals *approval.Approvals
	Notifier  *notify.Notifier
	Claims    *claim.Claims
	Pauses    *pause.Pauses
	Scheduler *schedule.Scheduler
	Stages    *pipeline.Stages
	// FindRepo returns the served repository of a name.
	FindRepo func(context.Context, string) (work.Repo, error)
}

// Console is the pages of one instance.
type Console struct {
	Options
	rights  *rightsCache
	colours *syntax.Highlighter
	// Built at first use, so that a daemon whose pages nobody opens stays small.
	templates func() *template.Template
	markdown  func() *markdown
}

// New returns a Console.
func New(opts Options) *Console {
	c := &Console{Options: opts, rights: newRightsCache(), colours: syntax.New()}
	c.templates = sync.OnceValue(c.parseTemplates)
	c.markdown = sync.OnceValue(func() *markdown { return newMarkdown(c.colours) })
	return c
}

// Handler serves every page.
func (c *Console) Handler() http.Handler {
	mux := http.NewServeMux()
	route := func(pattern string, admit, handle handler) { mux.Handle(pattern, c.serve(admit, handle)) }

	mux.HandleFunc("GET /static/{name}", serveStatic)
	route("GET /signin", anyone, c.signInPage)
	route("POST /signin", anyone, c.act(c.signInWithLink, c.signInPage))
	route("GET /signin/github", anyone, c.leaveForGitHub)
	route("GET /signin/github/callback", anyone, c.act(c.returnFromGitHub, c.signInPage))
	route("POST /signout", anyone, c.act(c.signOut, c.signInPage))

	route("GET /{$}", c.signedIn, c.inbox)
	route("GET /live", c.signedIn, c.live)
	route("POST /notices/{id}/resolve", c.signedIn, c.act(c.resolveNotice, c.inbox))

	for path, admit := range map[string]handler{"/approvals/{id}": c.signedIn, "/decide/{id}/{signature}": c.holdsLink} {
		route("GET "+path, admit, c.approvalPage)
		route("POST "+path, admit, c.act(c.decide, c.approvalPage))
		route("GET "+path+"/diagrams/{index}", admit, c.downloadDiagram)
		route("GET "+path+"/images/{name}", admit, c.requestImage)
		route("GET "+path+"/file", admit, c.filePage(c.requestChanges))
		route("GET "+path+"/patch", admit, c.downloadPatch(c.requestChanges))
	}
	route("POST /approvals/{id}/redraft", c.signedIn, c.act(c.redraft, c.approvalPage))
	route("GET /decided/{decision}", anyone, c.decided)

	route("GET /items", c.signedIn, c.itemsPage)
	route("GET /items/{id}", c.signedIn, c.itemPage)
	route("GET /items/{id}/patch", c.signedIn, c.downloadStoredWork)
	route("GET /items/{id}/changes/file", c.signedIn, c.filePage(c.itemChanges))
	route("GET /items/{id}/changes/patch", c.signedIn, c.downloadPatch(c.itemChanges))
	route("POST /items/{id}/pause", c.signedIn, c.onItem(c.pause))
	route("POST /items/{id}/resume", c.signedIn, c.onItem(c.resume))
	route("POST /items/{id}/cancel", c.signedIn, c.onItem(c.cancel))
	route("POST /items/{id}/steer", c.signedIn, c.onItem(c.steer))
	route("POST /items/{id}/retry", c.signedIn, c.onItem(c.retry))
	route("POST /items/{id}/dismiss", c.signedIn, c.onItem(c.dismiss))

	route("GET /new", c.signedIn, c.newPage)
	route("POST /new", c.signedIn, c.act(c.submit, c.newPage))

	route("GET /reports", c.operator, c.reports)
	route("GET /reports/audits/{id}", c.operator, c.auditPage)
	route("POST /reports/audits", c.operator, c.act(c.startAudit, c.reports))

	route("GET /system", c.operator, c.system)
	route("POST /system/holds", c.operator, c.act(c.hold, c.system))
	route("POST /system/holds/{id}/release", c.operator, c.act(c.release, c.system))
	route("POST /system/schedules/{name}/{action}", c.operator, c.act(c.steerSchedule, c.system))

	route("/", c.signedIn, func(*visit) error { return errNotFound })
	return c.guard(mux)
}

// ForgetExpired forgets sessions and sign-in links that have run out.
func (c *Console) ForgetExpired(ctx context.Context) error { return c.DB.DeleteExpiredConsoleKeys(ctx) }
