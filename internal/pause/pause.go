// Package pause says when work has to wait: for a hold or a freeze that a person
// set, or for an outage that factory noticed. All instances share them.
package pause

import (
	"context"

	"github.com/atelier-works/factory/internal/db"
	"github.com/atelier-works/factory/internal/flow"
	"github.com/atelier-works/factory/internal/notify"
	"github.com/atelier-works/factory/internal/work"
)

// Scope is what a pause stops. A freeze's scope is its schedule's name.
type Scope string

// The scopes of holds and outages.
const (
	Work   Scope = "work"   // claims and agent starts
	Agents Scope = "agents" // agent starts
	GitHub Scope = "github" // every call to GitHub
)

// Lifted wakes the runs that wait for a pause.
const Lifted flow.Topic = "pause"

// Pauses reads and sets pauses.
type Pauses struct {
	db       *db.DB
	engine   *flow.Engine
	notifier *notify.Notifier
}

// New returns the pauses.
func New(database *db.DB, engine *flow.Engine, notifier *notify.Notifier) *Pauses {
	return &Pauses{db: database, engine: engine, notifier: notifier}
}

// Check returns a *flow.Wait while any of the scopes is paused for the repository.
func (p *Pauses) Check(ctx context.Context, repoID int64, scopes ...Scope) error {
	return p.CheckFor(ctx, "", repoID, scopes...)
}

// CheckFor is Check, together with the outages of one agent.
func (p *Pauses) CheckFor(ctx context.Context, agent work.Agent, repoID int64, scopes ...Scope) error {
	names := make([]string, len(scopes))
	for i, scope := range scopes {
		names[i] = string(scope)
	}
	pause, err := p.db.LongestPause(ctx, names, repoID, string(agent))
	if db.Missing(err) {
		return nil
	}
	if err != nil {
		return err
	}
	return &flow.Wait{For: pause.Remaining, Topic: Lifted, Reason: "the end of a pause: " + pause.Reason}
}

// EndExpired ends the pauses whose time is up.
func (p *Pauses) EndExpired(ctx context.Context) error {
	lapsed, err := p.db.LapsedPauses(ctx)
	if err != nil {
		return err
	}
	for _, pause := range lapsed {
		err := p.db.Tx(ctx, func(tx *db.Tx) error {
			deleted, err := tx.DeleteLapsedPause(ctx, pause.ID)
			if err != nil || deleted == 0 {
				return err
			}
			return p.lifted(ctx, tx, Cause(pause.Code))
		})
		if err != nil {
			return err
		}
	}
	return nil
}
