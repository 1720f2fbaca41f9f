package agent

import (
	"context"

	"github.com/atelier-works/factory/internal/db"
	"github.com/atelier-works/factory/internal/flow"
	"github.com/atelier-works/factory/internal/work"
)

// noteMirror puts a mirror's fault on the item's timeline, since the agent's package manager shows only a status.
// A fault here must not put a paid reply at risk.
func (a *Agent) noteMirror(ctx context.Context, r *flow.Run, task Task, fault work.Reason) {
	if fault.Code == "" {
		return
	}
	message := fault.Message + " " + task.Agent.Title() + " may lack a package. " + fault.Next
	r.Log.Warn(message)
	err := a.db.Tx(ctx, func(tx *db.Tx) error {
		return tx.InsertEvent(ctx, db.InsertEventParams{ItemID: task.Item.ID, Message: message})
	})
	if err != nil {
		r.Log.Warn("The fault of a mirror was not stored", "error", err)
	}
}
