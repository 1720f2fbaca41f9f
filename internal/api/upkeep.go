package api

import (
	"context"
	"io"
	"net/http"
	"time"

	"github.com/atelier-works/factory/internal/pipeline"
	"github.com/atelier-works/factory/internal/view"
)

// Upkeep is what the upkeep routes work with.
type Upkeep struct {
	Auditor *pipeline.Auditor
	Backup  func(context.Context, io.Writer) error
}

func (a *API) upkeepRoutes() {
	route(a, http.MethodGet, "/audits", "List the reports of audits", a.listAudits).with(paging()...)
	route(a, http.MethodPost, "/audits", "Start an audit, unless nothing has happened since the last", a.startAudit)
	route(a, http.MethodGet, "/audits/{id}", "Read the report of an audit, by its item's id", a.getAudit)
	stream(a, http.MethodGet, "/backup", "Download a backup of the database", backupType, a.getBackup)
}

func (a *API) listAudits(r *request, _ none) (view.Audits, error) {
	page := r.page()
	if r.err != nil {
		return view.Audits{}, r.err
	}
	return a.View.Audits(r.Context(), page)
}

func (a *API) startAudit(r *request, _ none) (pipeline.AuditStart, error) {
	return a.Upkeep.Auditor.Start(r.Context(), r.actor())
}

func (a *API) getAudit(r *request, _ none) (view.Audit, error) {
	return byID(r, "report of audit", func(id int64) (view.Audit, error) { return a.View.Audit(r.Context(), id) })
}

const (
	backupType     = "application/octet-stream"
	backupDeadline = time.Hour
)

func (a *API) getBackup(w http.ResponseWriter, r *request) error {
	ctx, cancel := context.WithTimeout(r.Context(), backupDeadline)
	defer cancel()
	_ = http.NewResponseController(w).SetWriteDeadline(time.Now().Add(backupDeadline))
	w.Header().Set("Content-Type", backupType)
	w.Header().Set("Cache-Control", "no-store")
	body := &watchedWriter{Writer: w}
	err := a.Upkeep.Backup(ctx, body)
	if err != nil && body.written {
		a.Log.Warn("A backup was cut short", "error", err)
		panic(http.ErrAbortHandler) // the only way to tell a client that has had its 200
	}
	return err
}

type watchedWriter struct {
	io.Writer
	written bool
}

func (w *watchedWriter) Write(data []byte) (int, error) {
	w.written = true
	return w.Writer.Write(data)
}
