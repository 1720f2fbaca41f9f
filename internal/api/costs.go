package api

import (
	"cmp"
	"fmt"
	"net/http"

	"github.com/atelier-works/factory/internal/view"
)

func (a *API) costRoutes() {
	days := fmt.Sprintf("From 1, which is today, to %d. The default is %d.", view.MaxCostDays, view.DefaultCostDays)
	route(a, http.MethodGet, "/costs", "Sum the costs by day, repository, stage and model", a.getCosts).with(query("days", "integer", days))
}

func (a *API) getCosts(r *request, _ none) (view.Costs, error) {
	days := cmp.Or(int(r.optional("days", view.MaxCostDays)), view.DefaultCostDays)
	if r.err != nil {
		return view.Costs{}, r.err
	}
	return a.View.Costs(r.Context(), a.Config(), days)
}
