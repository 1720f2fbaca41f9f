package api

import (
	"fmt"
	"net/http"
	"strings"

	"github.com/atelier-works/factory/internal/view"
	"github.com/atelier-works/factory/internal/work"
)

// Started is the reply to running a schedule out of turn.
type Started struct {
	view.Schedule
	Started bool `json:"started" jsonschema:"False if it was running already."`
}

func (a *API) scheduleRoutes() {
	route(a, http.MethodGet, "/schedules", "List the schedules", a.listSchedules)
	route(a, http.MethodPost, "/schedules/{name}/run", "Run a schedule once, also if it is off or frozen", a.runSchedule)
	route(a, http.MethodPost, "/schedules/{name}/freeze", "Skip a schedule's ticks for a time", a.freeze)
	route(a, http.MethodPost, "/schedules/{name}/thaw", "End a schedule's freeze", a.thaw)
}

func (a *API) listSchedules(r *request, _ none) (view.Schedules, error) {
	return a.View.Schedules(r.Context())
}

func (a *API) runSchedule(r *request, _ none) (out Started, err error) {
	out.Schedule, err = a.changeSchedule(r, func(name string) (err error) {
		out.Started, err = a.Scheduler.RunNow(r.Context(), name)
		return err
	})
	return out, err
}

func (a *API) freeze(r *request, in Pause) (view.Schedule, error) {
	return a.changeSchedule(r, func(name string) error {
		wanted, err := in.pauseRequest(r)
		if err != nil {
			return err
		}
		return a.Pauses.Freeze(r.Context(), name, wanted)
	})
}

func (a *API) thaw(r *request, _ none) (view.Schedule, error) {
	return a.changeSchedule(r, func(name string) error { return a.Pauses.Thaw(r.Context(), name, r.actor()) })
}

// changeSchedule runs change with the name in the path, and returns the schedule as it then is.
func (a *API) changeSchedule(r *request, change func(name string) error) (view.Schedule, error) {
	schedule, err := a.namedSchedule(r)
	if err == nil {
		err = change(schedule.Name)
	}
	if err != nil {
		return schedule, err
	}
	return a.namedSchedule(r)
}

func (a *API) namedSchedule(r *request) (view.Schedule, error) {
	list, err := a.View.Schedules(r.Context())
	if err != nil {
		return view.Schedule{}, err
	}
	var names []string
	for _, schedule := range list.Schedules {
		if schedule.Name == r.PathValue("name") {
			return schedule, nil
		}
		names = append(names, schedule.Name)
	}
	return view.Schedule{}, &problem{http.StatusNotFound, "not_found",
		fmt.Sprintf("name: %q is none of the schedules %s", work.Shorten(r.PathValue("name"), 40), strings.Join(names, ", "))}
}
