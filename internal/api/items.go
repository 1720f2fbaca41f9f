package api

import (
	"net/http"

	"github.com/atelier-works/factory/internal/item"
	"github.com/atelier-works/factory/internal/view"
	"github.com/atelier-works/factory/internal/work"
)

// Retry is the body of a retry.
type Retry struct {
	Note string `json:"note,omitempty"`
}

// Steer is the body of a steering message.
type Steer struct {
	Text string `json:"text"`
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
	route(a, http.MethodPost, "/items/{id}/pause", "Take an item's pull request over", a.pauseItem)
	route(a, http.MethodPost, "/items/{id}/resume", "Give an item's pull request back", a.resumeItem)
	route(a, http.MethodPost, "/items/{id}/steer", "Tell an item's agent something, now or at its next run", a.steerItem)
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
	return a.changeItem(r, func(id int64) error {
		_, err := a.Items.CancelByHand(r.Context(), id, r.actor())
		return err
	})
}

func (a *API) retryItem(r *request, in Retry) (view.Item, error) {
	return a.changeItem(r, func(id int64) error {
		_, err := a.Items.RetryByHand(r.Context(), id, in.Note, r.actor())
		return err
	})
}

func (a *API) dismissItem(r *request, _ none) (view.Item, error) {
	return a.changeItem(r, func(id int64) error { return a.Items.DismissByHand(r.Context(), id, r.actor()) })
}

func (a *API) pauseItem(r *request, _ none) (view.Item, error) {
	return a.changeItem(r, func(id int64) error { return a.Items.PauseByHand(r.Context(), id, r.actor()) })
}

func (a *API) resumeItem(r *request, _ none) (view.Item, error) {
	return a.changeItem(r, func(id int64) error { return a.Items.ResumeByHand(r.Context(), id, r.actor()) })
}

// changeItem runs change with the id in the path, and returns the item as it then is.
func (a *API) changeItem(r *request, change func(id int64) error) (view.Item, error) {
	return byID(r, "item", func(id int64) (view.Item, error) {
		if err := change(id); err != nil {
			return view.Item{}, err
		}
		return a.View.Item(r.Context(), id)
	})
}

func (a *API) steerItem(r *request, in Steer) (view.Steered, error) {
	return byID(r, "item", func(id int64) (view.Steered, error) {
		message, err := a.Items.SteerByHand(r.Context(), id, item.Message{Text: in.Text, Actor: r.actor()})
		if err != nil {
			return view.Steered{}, err
		}
		return a.View.Steered(r.Context(), id, message)
	})
}
