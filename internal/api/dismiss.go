package api

import "github.com/atelier-works/factory/internal/view"

func (a *API) dismissItem(r *request, _ none) (view.Item, error) {
	return byID(r, "item", func(id int64) (view.Item, error) {
		if err := a.Items.DismissByHand(r.Context(), id, r.actor()); err != nil {
			return view.Item{}, err
		}
		return a.View.Item(r.Context(), id)
	})
}
