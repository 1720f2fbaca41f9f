package api

import (
	"net/http"

	"github.com/atelier-works/factory/internal/pipeline"
	"github.com/atelier-works/factory/internal/view"
)

func (a *API) auditRoutes() {
	route(a, http.MethodGet, "/audits", "List the reports of audits", paged(a.View.Audits)).with(paging()...)
	route(a, http.MethodPost, "/audits", "Start an audit, unless nothing has happened since the last", a.startAudit)
	route(a, http.MethodGet, "/audits/{id}", "Read the report of an audit, by its item's id", a.getAudit)
}

func (a *API) startAudit(r *request, _ none) (pipeline.AuditStart, error) {
	return a.Stages.StartAudit(r.Context(), r.actor())
}

func (a *API) getAudit(r *request, _ none) (view.Audit, error) {
	return byID(r, "report of audit", func(id int64) (view.Audit, error) { return a.View.Audit(r.Context(), id) })
}
