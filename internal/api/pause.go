package api

import (
	"context"
	"net/http"

	"github.com/atelier-works/factory/internal/view"
)

func (a *API) pauseRoutes() {
	route(a, http.MethodPost, "/items/{id}/pause", "Take an item's pull request over", a.onPull(a.Items.PauseByHand))
	route(a, http.MethodPost, "/items/{id}/resume", "Give an item's pull request back", a.onPull(a.Items.ResumeByHand))
}

func (a *API) onPull(do func(ctx context.Context, itemID int64, by string) error) func(*request, none) (view.Item, error) {
	return func(r *request, _ none) (view.Item, error) {
		return byID(r, "item", func(id int64) (view.Item, error) {
			if err := do(r.Context(), id, r.actor()); err != nil {
				return view.Item{}, err
			}
			return a.View.Item(r.Context(), id)
		})
	}
}
