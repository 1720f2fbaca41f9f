package api

import (
	"net/http"

	"github.com/atelier-works/factory/internal/view"
)

func (a *API) noticeRoutes() {
	route(a, http.MethodGet, "/notices", "List open notices", paged(a.View.Notices)).with(paging()...)
	route(a, http.MethodPost, "/notices/{id}/resolve", "Put a notice away", a.resolveNotice)
}

func (a *API) resolveNotice(r *request, _ none) (view.Notice, error) {
	return byID(r, "notice", func(id int64) (view.Notice, error) {
		row, err := a.Notifier.Resolve(r.Context(), id, r.actor())
		return view.NoticeOf(row), err
	})
}
