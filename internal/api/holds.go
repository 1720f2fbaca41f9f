package api

import (
	"net/http"

	"github.com/atelier-works/factory/internal/config"
	"github.com/atelier-works/factory/internal/pause"
	"github.com/atelier-works/factory/internal/view"
	"github.com/atelier-works/factory/internal/work"
)

// Hold is the body of a new hold.
type Hold struct {
	Repo string `json:"repo,omitempty" jsonschema:"As owner/name. Without it, every repository is held."`
	Pause
}

// Pause says for how long and why. It is the body of a freeze.
type Pause struct {
	Duration string `json:"duration" jsonschema:"Like 90m, 2h or 7d, and at most 365d."`
	Reason   string `json:"reason"`
}

func (p Pause) pauseRequest(r *request) (pause.Request, error) {
	length, err := config.ParseDuration(p.Duration)
	if err != nil {
		return pause.Request{}, invalid("duration", err.Error())
	}
	return pause.Request{For: length.Std(), Reason: p.Reason, By: r.actor()}, nil
}

func (a *API) holdRoutes() {
	route(a, http.MethodGet, "/holds", "List the holds and outages in force", paged(a.View.Holds)).with(paging()...)
	route(a, http.MethodPost, "/holds", "Pause claims and new agent runs", a.hold)
	route(a, http.MethodDelete, "/holds/{id}", "End a hold, or overrule an outage", a.release)
}

func (a *API) hold(r *request, in Hold) (view.Hold, error) {
	var repo work.Repo
	wanted, err := in.pauseRequest(r)
	if err == nil && in.Repo != "" {
		repo, err = a.FindRepo(r.Context(), in.Repo)
	}
	if err != nil {
		return view.Hold{}, err
	}
	id, err := a.Pauses.Hold(r.Context(), repo, wanted)
	if err != nil {
		return view.Hold{}, err
	}
	return a.View.Hold(r.Context(), id)
}

func (a *API) release(r *request, _ none) (view.Hold, error) {
	return byID(r, "hold", func(id int64) (view.Hold, error) {
		hold, err := a.View.Hold(r.Context(), id)
		if err != nil {
			return hold, err
		}
		return hold, a.Pauses.Release(r.Context(), id, r.actor())
	})
}
