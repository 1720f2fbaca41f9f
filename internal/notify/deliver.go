package notify

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/atelier-works/factory/internal/db"
	"github.com/atelier-works/factory/internal/flow"
	"github.com/atelier-works/factory/internal/work"
)

const (
	deliverFlow = "discord"
	discordDown = "discord_down"
	// quietFaults is how many tries in a row may fail before that counts as an outage.
	quietFaults = 3
)

// One run drains the whole queue, so that messages arrive in order.
func (n *Notifier) startDelivery(ctx context.Context, tx *db.Tx) error {
	_, err := n.engine.Start(ctx, tx, flow.RunSpec{Flow: deliverFlow, Key: deliverFlow})
	return err
}

// ResumeDelivery restarts delivery for a message that was queued just as the last run ended.
func (n *Notifier) ResumeDelivery(ctx context.Context) error {
	if n.discord == nil {
		return nil
	}
	unattended, err := n.db.OutboxIsUnattended(ctx, deliverFlow)
	if err != nil || !unattended {
		return err
	}
	return n.db.Tx(ctx, func(tx *db.Tx) error { return n.startDelivery(ctx, tx) })
}

// deliver sends each message at least once: Discord offers no way to look whether one arrived.
func (n *Notifier) deliver(r *flow.Run) (flow.Ending, error) {
	if n.discord == nil {
		return nil, &flow.Wait{For: time.Minute, Reason: "an instance that has DISCORD_WEBHOOK_URL"}
	}
	ctx := r.Context()
	for {
		row, err := n.db.OldestMessage(ctx)
		if db.Missing(err) {
			return nil, nil
		}
		if err != nil {
			return nil, err
		}
		if err := n.deliverOne(r, row); err != nil {
			return nil, err
		}
		// A message that has gone out is struck off even though the daemon is stopping.
		sent := context.WithoutCancel(ctx)
		err = r.Tx(sent, func(tx *db.Tx) error {
			if err := tx.DeleteMessage(sent, row.ID); err != nil {
				return err
			}
			return n.Clear(sent, tx, discordDown, "", "Discord is taking messages again")
		})
		if err != nil {
			return nil, err
		}
	}
}

// answerGrace is how long a stopping daemon waits for Discord's answer. Without one, its successor repeats the message.
const answerGrace = 5 * time.Second

// outlasting returns a context that ends a while after ctx.
func outlasting(ctx context.Context, by time.Duration) (context.Context, context.CancelFunc) {
	later, cancel := context.WithCancel(context.WithoutCancel(ctx))
	forget := context.AfterFunc(ctx, func() { time.AfterFunc(by, cancel) })
	return later, func() { forget(); cancel() }
}

// deliverOne returns nil once the message needs no further try.
func (n *Notifier) deliverOne(r *flow.Run, row db.Outbox) error {
	var message Message
	if err := json.Unmarshal(row.Message, &message); err != nil {
		return fmt.Errorf("decode a queued message: %w", err)
	}
	ctx := r.Context()
	var err error
	if n.AddActions != nil {
		if message, err = n.AddActions(ctx, message); err != nil {
			return err
		}
	}
	if err := ctx.Err(); err != nil { // the grace is for a send that is under way
		return err
	}
	sending, cancel := outlasting(ctx, answerGrace)
	defer cancel()
	err = n.discord.send(sending, message, n.discordID(message.Ping))
	if throttled, ok := errors.AsType[throttledError](err); ok {
		return &flow.Wait{For: throttled.retryAfter, Reason: "Discord's rate limit"}
	}
	switch {
	case err == nil || ctx.Err() != nil:
		return err
	case errors.Is(err, errWebhookDeleted):
		return n.RaiseNow(ctx, Notice{
			Code: discordRefused, Title: "Discord refuses the webhook",
			Message: "It was deleted or its URL is wrong.", Next: "Make a new one, set DISCORD_WEBHOOK_URL and restart factory.",
		})
	case errors.Is(err, errMessageRefused):
		r.Log.Error("Discord refused a message", "title", message.Title, "error", err)
		return nil
	case r.Waits() >= quietFaults:
		notice := Notice{
			Code: discordDown, Title: "Discord is not taking messages",
			Message: work.Sentence("The last answer: " + err.Error()), Next: "They are queued and will follow.",
		}
		if err := n.RaiseNow(ctx, notice); err != nil {
			return err
		}
	}
	return &flow.Wait{Reason: "Discord", Fault: true}
}

const discordRefused = "discord_refused"

// Restarted withdraws the notice that only a restart can mend.
func (n *Notifier) Restarted(ctx context.Context) error {
	return n.ClearNow(ctx, discordRefused, "", "")
}

func (n *Notifier) discordID(login string) string {
	for user, id := range n.config().Discord.Users {
		if strings.EqualFold(user, login) {
			return id
		}
	}
	return ""
}
