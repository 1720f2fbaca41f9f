package notify

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"github.com/atelier-works/factory/internal/db"
	"github.com/atelier-works/factory/internal/flow"
	"github.com/atelier-works/factory/internal/work"
)

const (
	// quietFaults is how many tries in a row may fail before that counts as an outage.
	quietFaults = 3
	// rejectedPatience is how long a rejected message is tried again.
	rejectedPatience = 3 * 24 * time.Hour
	// answerGrace is how long a stopping daemon waits for an answer. Without one, its successor repeats the message.
	answerGrace = 5 * time.Second
)

// queue delivers one destination's messages. One run drains it, so that they arrive in order.
type queue struct {
	*Notifier
	service     Service
	destination Destination // nil on an instance that lacks its address
	// gone holds the answer that the address is gone. No request follows it, since Discord restricts a host that goes on.
	gone atomic.Pointer[error]
}

func (q *queue) downCode() string    { return q.service.Name + "_down" }
func (q *queue) refusedCode() string { return q.service.Name + "_refused" }
func (q *queue) rejectsCode() string { return q.service.Name + "_rejects" }

func (q *queue) wants(event Event) bool {
	return q.destination != nil && q.gone.Load() == nil && !q.service.mutes(q.config(), event)
}

func (q *queue) start(ctx context.Context, tx *db.Tx) error {
	_, err := q.engine.Start(ctx, tx, flow.RunSpec{Flow: q.service.Name, Key: q.service.Name})
	return err
}

// ResumeDelivery restarts delivery for a message that was queued just as the last run ended, or that is due another try.
func (n *Notifier) ResumeDelivery(ctx context.Context) error {
	if !slices.ContainsFunc(n.queues, func(q *queue) bool { return q.destination != nil }) {
		return nil
	}
	unattended, problems := n.db.UnattendedQueues(ctx)
	for _, q := range n.queues {
		if q.destination != nil && slices.Contains(unattended, q.service.Name) {
			problems = errors.Join(problems, n.db.Tx(ctx, func(tx *db.Tx) error { return q.start(ctx, tx) }))
		}
	}
	return problems
}

// Restarted is for the start of a daemon, which may have a new address or secret. It withdraws
// the notices that this may have mended, and tries rejected messages again.
func (n *Notifier) Restarted(ctx context.Context) error {
	return n.db.Tx(ctx, func(tx *db.Tx) error {
		for _, q := range n.queues {
			codes := []string{q.refusedCode()}
			if q.destination == nil {
				codes = append(codes, q.downCode(), q.rejectsCode())
			}
			for _, code := range codes {
				if err := n.Clear(ctx, tx, code, "", ""); err != nil {
					return err
				}
			}
		}
		return tx.RetryMessagesNow(ctx)
	})
}

// deliver sends each message at least once: no destination offers a way to look whether one arrived.
func (q *queue) deliver(r *flow.Run) (flow.Ending, error) {
	if q.destination == nil {
		return nil, &flow.Wait{For: time.Minute, Reason: "an instance that has " + q.service.Variable}
	}
	for {
		row, err := q.db.NextMessage(r.Context(), q.service.Name)
		if db.Missing(err) {
			return nil, nil
		}
		if err != nil {
			return nil, err
		}
		delivery, err := q.prepare(r.Context(), row)
		if err != nil {
			return nil, err
		}
		if err := q.settle(r, row, q.send(r.Context(), delivery)); err != nil {
			return nil, err
		}
	}
}

func (q *queue) prepare(ctx context.Context, row db.Outbox) (d Delivery, err error) {
	if err := json.Unmarshal(row.Message, &d.Message); err != nil {
		return d, fmt.Errorf("decode a queued message: %w", err)
	}
	d.ID, d.At, d.PingID = row.Uid, row.CreatedAt, q.service.userID(q.config(), d.Ping)
	if d.ItemID != 0 {
		if d.Item, err = q.db.Item(ctx, d.ItemID); err != nil && !db.Missing(err) {
			return d, err
		}
	}
	if q.AddActions != nil {
		if d.Message, err = q.AddActions(ctx, d.Message); err != nil {
			return d, err
		}
	}
	return d, ctx.Err() // the grace is only for a send that is under way
}

func (q *queue) send(ctx context.Context, delivery Delivery) error {
	if answer := q.gone.Load(); answer != nil {
		return *answer
	}
	sending, cancel := context.WithCancel(context.WithoutCancel(ctx))
	defer cancel()
	defer context.AfterFunc(ctx, func() { time.AfterFunc(answerGrace, cancel) })()
	return q.destination.Send(sending, delivery)
}

// settle acts on a destination's answer, and returns nil if the next message may follow.
func (q *queue) settle(r *flow.Run, row db.Outbox, answer error) error {
	// An answer is recorded even though the daemon is stopping.
	ctx := context.WithoutCancel(r.Context())
	if throttled, ok := errors.AsType[ThrottledError](answer); ok {
		return &flow.Wait{For: throttled.RetryAfter, Reason: q.service.Title + "'s rate limit"}
	}
	switch {
	case answer == nil:
		return r.Tx(ctx, func(tx *db.Tx) error {
			if err := q.remove(ctx, tx, row); err != nil {
				return err
			}
			return q.Clear(ctx, tx, q.downCode(), "", q.service.Title+" is taking messages again")
		})
	case r.Context().Err() != nil:
		return r.Context().Err()
	case errors.Is(answer, ErrGone):
		return r.Tx(ctx, func(tx *db.Tx) error { return q.giveUp(ctx, tx, row, answer) })
	case errors.Is(answer, ErrRejected):
		return r.Tx(ctx, func(tx *db.Tx) error { return q.setAside(ctx, tx, row, answer) })
	case r.Waits() >= quietFaults:
		err := q.RaiseNow(ctx, Notice{
			Code: q.downCode(), Title: q.service.Title + " is not taking messages",
			Message: work.Sentence("The last answer: " + answer.Error()), Next: "They are queued and will follow.",
		})
		if err != nil {
			return err
		}
	}
	return &flow.Wait{Reason: q.service.Title, Fault: true}
}

func (q *queue) remove(ctx context.Context, tx *db.Tx, row db.Outbox) error {
	if err := tx.DeleteMessage(ctx, row.ID); err != nil || row.RetryAt == nil {
		return err
	}
	if more, err := tx.HasMessagesAside(ctx, q.service.Name); err != nil || more {
		return err
	}
	return q.Clear(ctx, tx, q.rejectsCode(), "", "")
}

// giveUp drops a message whose address is gone.
func (q *queue) giveUp(ctx context.Context, tx *db.Tx, row db.Outbox, answer error) error {
	q.gone.Store(&answer)
	err := q.Raise(ctx, tx, Notice{
		Code: q.refusedCode(), Title: q.service.Title + " refuses the webhook", Message: work.Sentence(answer.Error()),
		Next: "Make a new one, set " + q.service.Variable + " and restart factory.",
	})
	if err != nil {
		return err
	}
	if err := q.Clear(ctx, tx, q.downCode(), "", ""); err != nil {
		return err
	}
	return q.remove(ctx, tx, row)
}

// setAside keeps a rejected message for later, out of the way of the others.
func (q *queue) setAside(ctx context.Context, tx *db.Tx, row db.Outbox, answer error) error {
	kept, err := tx.SetMessageAside(ctx, row.ID, rejectedPatience)
	if err != nil {
		return err
	}
	if kept == 0 {
		q.log.Error(q.service.Title+" keeps rejecting a message, which is dropped", "queued", row.CreatedAt, "error", answer)
		return q.remove(ctx, tx, row)
	}
	return q.Raise(ctx, tx, Notice{
		Code: q.rejectsCode(), Title: q.service.Title + " rejects messages", Message: work.Sentence(answer.Error()),
		Next: "Each is tried again for three days, and whenever factory starts. The log has the same news.",
	})
}
