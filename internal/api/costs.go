package api

import (
	"fmt"
	"net/http"

	"github.com/atelier-works/factory/internal/view"
)

func (a *API) costRoutes() {
	days := fmt.Sprintf("From 1, which is today, to %d. The default is %d.", view.MaxCostDays, view.DefaultCostDays)
	route(a, http.MethodGet, "/costs", "Sum the costs by day, repository, stage and model", a.getCosts).with(query("days", "integer", days))
	route(a, http.MethodGet, "/quality", "Count what came of factory's pull requests, by repository and model", a.getQuality).
		with(query("days", "integer", days))
}

func (a *API) getCosts(r *request, _ none) (view.Costs, error) {
	days := r.days()
	if r.err != nil {
		return view.Costs{}, r.err
	}
	return a.View.Costs(r.Context(), a.Config(), days)
}

func (a *API) getQuality(r *request, _ none) (view.Quality, error) {
	days := r.days()
	if r.err != nil {
		return view.Quality{}, r.err
	}
	return a.View.Quality(r.Context(), a.Config(), days)
}
