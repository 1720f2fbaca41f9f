package api

import (
	"net/http"

	"github.com/atelier-works/factory/internal/view"
	"github.com/atelier-works/factory/internal/work"
)

// Retry is the body of a retry.
type Retry struct {
	Note string `json:"note,omitempty"`
}

func (a *API) itemRoutes() {
	route(a, http.MethodGet, "/items", "List items", a.listItems).
		with(choice("status", work.Statuses()), choice("standing", work.StandingStates()), choice("kind", work.Kinds())).
		with(onIssue()...).with(paging()...)
	route(a, http.MethodGet, "/items/{id}", "Read an item with its history", a.getItem)
	route(a, http.MethodGet, "/items/{id}/transcript", "Read an item's transcript, oldest first", a.getTranscript).
		with(query("after", "integer", "The id of the last entry seen."))
	route(a, http.MethodGet, "/items/{id}/diff", "Read an item's stored work", a.getDiff)
	route(a, http.MethodGet, "/items/{id}/checkout", "Read what puts an item's work into a clone", a.getCheckout)
	route(a, http.MethodPost, "/items/{id}/cancel", "End an item and stop its agent", a.cancelItem)
	route(a, http.MethodPost, "/items/{id}/retry", "Go on from where an item stopped, or start one that is blocked", a.retryItem)
	route(a, http.MethodPost, "/items/{id}/dismiss", "Put a stopped item away", a.dismissItem)
}

func (a *API) listItems(r *request, _ none) (view.Items, error) {
	filter := view.ItemFilter{
		Status: oneOf(r, "status", work.Statuses()...), Kind: oneOf(r, "kind", work.Kinds()...), Repo: r.repo(), Number: r.number(),
		Standing: oneOf(r, "standing", work.StandingStates()...),
	}
	page := r.page()
	if r.err != nil {
		return view.Items{}, r.err
	}
	return a.View.Items(r.Context(), filter, page)
}

func (a *API) getItem(r *request, _ none) (view.ItemDetail, error) {
	return byID(r, "item", func(id int64) (view.ItemDetail, error) { return a.View.ItemDetail(r.Context(), id) })
}

func (a *API) getTranscript(r *request, _ none) (view.Transcript, error) {
	after := r.optional("after", maxID)
	return byID(r, "item", func(id int64) (view.Transcript, error) { return a.View.Transcript(r.Context(), id, after) })
}

func (a *API) cancelItem(r *request, _ none) (view.Item, error) {
	return byID(r, "item", func(id int64) (view.Item, error) {
		if _, err := a.Items.CancelByHand(r.Context(), id, r.actor()); err != nil {
			return view.Item{}, err
		}
		return a.View.Item(r.Context(), id)
	})
}

func (a *API) retryItem(r *request, in Retry) (view.Item, error) {
	return byID(r, "item", func(id int64) (view.Item, error) {
		if _, err := a.Items.RetryByHand(r.Context(), id, in.Note, r.actor()); err != nil {
			return view.Item{}, err
		}
		return a.View.Item(r.Context(), id)
	})
}
