// Package notify tells people things: news goes to the log and, from a queue for
// each, to the destinations, and a notice stands until its cause is gone.
package notify

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"log/slog"
	"slices"
	"sync"

	"github.com/atelier-works/factory/internal/config"
	"github.com/atelier-works/factory/internal/db"
	"github.com/atelier-works/factory/internal/flow"
	"github.com/atelier-works/factory/internal/work"
)

// Tone is how much a message asks of its reader.
type Tone int

// The tones.
const (
	Plain Tone = iota
	Good
	Asks // a person has to decide or look
	Bad
)

// Message is one piece of news.
type Message struct {
	Event Event  `json:"event"`
	Tone  Tone   `json:"tone"`
	Title string `json:"title"`
	Text  string `json:"text"`
	Next  string `json:"next"` // what the reader can do
	URL   string `json:"url"`
	Ping  string `json:"ping"` // the GitHub login of the person who is needed

	Notice     string `json:"notice"`      // the code of the notice that it is about, if any
	ItemID     int64  `json:"item_id"`     // the item that it is about, if any
	ApprovalID int64  `json:"approval_id"` // the request that waits, if any
}

// Headline is the title of news about an issue or a pull request, such as "acme/web#24 was reviewed: Add a search".
func Headline(ref, what, title string) string {
	return fmt.Sprintf("%s %s: %s", ref, what, work.Shorten(work.Line(title), 80))
}

// Notifier sends news and keeps notices.
type Notifier struct {
	db     *db.DB
	engine *flow.Engine
	config func() *config.Config
	log    *slog.Logger
	queues []*queue

	// AddActions, if set, adds to a message the ways that its reader can act. It runs
	// at delivery, so that a signed link is never stored or logged.
	AddActions func(context.Context, Message) (Message, error)
}

// New returns a Notifier. Without a destination, news goes to the log alone.
func New(database *db.DB, engine *flow.Engine, current func() *config.Config, log *slog.Logger, destinations ...Destination) *Notifier {
	n := &Notifier{db: database, engine: engine, config: current, log: log}
	for _, service := range Services() {
		q := &queue{Notifier: n, service: service}
		if i := slices.IndexFunc(destinations, func(d Destination) bool { return d.Service().Name == service.Name }); i >= 0 {
			q.destination = destinations[i]
		}
		n.queues = append(n.queues, q)
		engine.Register(flow.Definition{Name: service.Name, Lane: flow.Control, Transient: true, Run: q.deliver})
	}
	return n
}

// Send publishes a message if tx commits. Nothing waits for a destination.
func (n *Notifier) Send(ctx context.Context, tx *db.Tx, message Message) error {
	tx.OnCommit(func() { n.print(message) })
	encoded, err := json.Marshal(message)
	if err != nil {
		return fmt.Errorf("encode a message: %w", err)
	}
	for _, q := range n.queues {
		if !q.wants(message.Event) {
			continue
		}
		if err := tx.QueueMessage(ctx, q.service.Name, encoded); err != nil {
			return err
		}
		if err := q.start(ctx, tx); err != nil {
			return err
		}
	}
	return nil
}

// SendUnqueued publishes a message with one try, for when the database cannot queue it.
func (n *Notifier) SendUnqueued(ctx context.Context, message Message) {
	n.print(message)
	message.Title, message.Text, message.Next = n.db.Storable(message.Title), n.db.Storable(message.Text), n.db.Storable(message.Next)
	var sends sync.WaitGroup
	defer sends.Wait()
	for _, q := range n.queues {
		if !q.wants(message.Event) {
			continue
		}
		sends.Go(func() {
			if err := q.destination.Send(ctx, Delivery{Message: message, ID: rand.Text()}); err != nil {
				n.log.Warn(q.service.Title+" did not take a message", "error", err)
			}
		})
	}
}

func (n *Notifier) print(message Message) {
	level := slog.LevelInfo
	if message.Tone == Bad {
		level = slog.LevelWarn
	}
	attrs := []slog.Attr{slog.String("event", string(message.Event))}
	if message.Text != "" {
		attrs = append(attrs, slog.String("detail", work.Shorten(message.Text, 600)))
	}
	if message.Next != "" {
		attrs = append(attrs, slog.String("next", message.Next))
	}
	n.log.LogAttrs(context.Background(), level, message.Title, attrs...)
}
