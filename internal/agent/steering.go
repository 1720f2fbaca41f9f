package agent

import (
	"context"
	"time"

	"github.com/atelier-works/factory/internal/db"
	"github.com/atelier-works/factory/internal/flow"
	"github.com/atelier-works/factory/internal/harness"
	"github.com/atelier-works/factory/internal/prompt"
)

// relayEvery is how often a running agent's messages are looked for. Any instance may have stored one.
const relayEvery = 150 * time.Millisecond

// Heard returns the newest steering message that a task's reply takes account of.
func (a *Agent) Heard(ctx context.Context, itemID int64, task string) (int64, error) {
	last, err := a.db.LastAgentRun(ctx, itemID, task)
	if db.Missing(err) {
		return 0, nil
	}
	return last.Steered, err
}

// stands reports whether the last run has replied, and has heard every steering message.
func (a *Agent) stands(ctx context.Context, task Task, last db.LastAgentRunRow, replied bool) (bool, error) {
	if !replied {
		return false, nil
	}
	unheard, err := a.db.SteeringAfter(ctx, task.Item.ID, max(task.Steered, last.Steered))
	return len(unheard) == 0, err
}

// missed reports whether a message came too late for a reply. A reply that is paid for
// must not be lost to this read, and the stage looks again before it uses the reply.
func (a *Agent) missed(ctx context.Context, task Task, result harness.Result, from opening) bool {
	if result.Outcome != harness.Done {
		return false
	}
	unheard, _ := a.db.SteeringAfter(ctx, task.Item.ID, max(from.heard, result.Heard))
	return len(unheard) > 0
}

// messagesAfter words the steering messages that are newer than heard. Its ID is heard if there is none.
func (a *Agent) messagesAfter(ctx context.Context, itemID, heard int64) (message harness.Message, err error) {
	rows, err := a.db.SteeringAfter(ctx, itemID, heard)
	if err != nil || len(rows) == 0 {
		return harness.Message{ID: heard}, err
	}
	var steering prompt.Steering
	for _, row := range rows {
		message.ID = row.ID
		steering.Said = append(steering.Said, prompt.Steer(row.Actor, row.Text, row.At, row.CommentID == 0))
	}
	message.Text, err = steering.Render()
	return message, err
}

// relay passes on the messages that are newer than heard, as they are stored, until ctx ends.
func (a *Agent) relay(ctx context.Context, r *flow.Run, itemID, heard int64) <-chan harness.Message {
	messages := make(chan harness.Message)
	go func() {
		for ticks := time.Tick(relayEvery); ; {
			select {
			case <-ctx.Done():
				return
			case <-ticks:
			}
			// A query that is cut off costs its connection.
			read, cancel := context.WithTimeout(context.WithoutCancel(ctx), 5*time.Second)
			message, err := a.messagesAfter(read, itemID, heard)
			if cancel(); err != nil {
				r.Log.Debug("Steering messages could not be read", "error", err)
			} else if message.ID > heard {
				select {
				case <-ctx.Done():
				case messages <- message:
					heard = message.ID
				}
			}
		}
	}()
	return messages
}

// converse runs an agent with what people say meanwhile. The prompt holds the messages up to heard.
func (a *Agent) converse(
	ctx context.Context, r *flow.Run, driver harness.Driver, itemID, runID, heard int64, request harness.Request,
) (harness.Result, error) {
	running, stop := context.WithCancel(ctx)
	defer stop()
	// A note that is lost here only has a message told again.
	note := func(write func(ctx context.Context, runID, heard int64) error, heard int64) {
		if heard == 0 {
			return
		}
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 5*time.Second)
		defer cancel()
		if err := write(ctx, runID, heard); err != nil {
			r.Log.Debug("The delivery of a steering message was not stored", "error", err)
		}
	}
	record := request.OnEvent
	request.Messages, request.OnEvent = a.relay(running, r, itemID, heard), func(event harness.Event) {
		if entry, ok := event.(harness.Entry); ok && entry.Kind == harness.EntrySteering {
			note(a.db.DeliverSteering, entry.Message)
			return
		}
		if _, ok := event.(harness.Start); ok {
			note(a.db.DeliverSteering, heard)
		}
		record(event)
	}
	result, err := driver.Run(ctx, request)
	if result.Outcome == harness.Done {
		note(a.db.RecordAgentSteered, max(heard, result.Heard))
	}
	return result, err
}
