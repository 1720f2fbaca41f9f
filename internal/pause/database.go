package pause

import (
	"context"

	"github.com/atelier-works/factory/internal/notify"
)

// TendDatabase says when this instance loses the database, and when it has it
// back. There is nowhere to store that notice, so it is only announced.
func (p *Pauses) TendDatabase(ctx context.Context) error {
	down := p.engine.Silence() > 0
	if p.databaseDown.Swap(down) == down {
		return nil
	}
	message := notify.Message{Event: notify.Cleared, Tone: notify.Good, Title: p.disk.Host + " reaches the database again"}
	if down {
		message = notify.Message{
			Event: notify.Raised, Tone: notify.Bad, Title: p.disk.Host + " cannot reach the database",
			Text: "Its agents are stopped. Work goes on by itself when the database is back.",
		}
	}
	p.notifier.SendUnqueued(ctx, message)
	return nil
}
