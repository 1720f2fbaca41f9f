package api

import (
	"net/http"

	"github.com/atelier-works/factory/internal/item"
	"github.com/atelier-works/factory/internal/view"
)

// Steer is the body of a steering message.
type Steer struct {
	Text string `json:"text"`
}

func (a *API) steeringRoutes() {
	route(a, http.MethodPost, "/items/{id}/steer", "Tell an item's agent something, now or at its next run", a.steerItem)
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
