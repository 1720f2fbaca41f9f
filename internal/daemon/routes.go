package daemon

import (
	"context"

	"github.com/atelier-works/factory/internal/api"
	"github.com/atelier-works/factory/internal/view"
)

// buildRoutes makes the JSON API.
func (d *Daemon) buildRoutes(context.Context) error {
	routes := &api.API{
		Token: d.apiToken, Masker: d.Masker, Log: d.Log, View: view.Reader{DB: d.db},
		Items: d.items, Approvals: d.approvals, Notifier: d.notifier, Upkeep: d.upkeepAPI, Console: d.consoleAPI,
	}
	d.mux.Handle(api.Prefix+"/", routes.Handler())
	return nil
}
