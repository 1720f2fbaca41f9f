package daemon

import (
	"context"

	"github.com/atelier-works/factory/internal/notify"
)

// watchDatabase says when this instance loses the database, and when it has it
// back. There is nowhere to store that notice, so it is only announced.
func (d *Daemon) watchDatabase(ctx context.Context) error {
	down := d.engine.Silence() > 0
	if d.databaseDown == down {
		return nil
	}
	d.databaseDown = down
	message := notify.Message{Event: notify.Cleared, Tone: notify.Good, Title: d.host + " reaches the database again"}
	if down {
		message = notify.Message{
			Event: notify.Raised, Tone: notify.Bad, Title: d.host + " cannot reach the database",
			Text: "Its agents are stopped. Work goes on by itself when the database is back.",
		}
	}
	d.notifier.SendUnqueued(ctx, message)
	return nil
}
