package daemon

import (
	"context"

	"github.com/atelier-works/factory/internal/api"
	"github.com/atelier-works/factory/internal/view"
)

// buildRoutes makes the JSON API.
func (d *Daemon) buildRoutes(context.Context) error {
	routes := &api.API{
		Token: d.apiToken, Masker: d.Masker, Log: d.Log, View: view.Reader{DB: d.db, Memo: &view.Memo{}},
		Config: d.config, FindRepo: d.findRepo, Items: d.items, Approvals: d.approvals, Claims: d.claims,
		Notifier: d.notifier, Pauses: d.pauses, Scheduler: d.scheduler, Upkeep: d.upkeepAPI, Console: d.consoleAPI,
	}
	d.mux.Handle(api.Prefix+"/", routes.Handler())
	return nil
}
