// Package notify tells people things: news goes to the log and, from a queue,
// to Discord, and a notice stands until its cause is gone.
package notify

import (
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"slices"
	"strings"

	"github.com/atelier-works/factory/internal/config"
	"github.com/atelier-works/factory/internal/db"
	"github.com/atelier-works/factory/internal/flow"
	"github.com/atelier-works/factory/internal/secret"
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

	ItemID     int64 `json:"item_id"`     // the item that it is about, if any
	ApprovalID int64 `json:"approval_id"` // the request that waits, if any
}

// Notifier sends news and keeps notices.
type Notifier struct {
	db      *db.DB
	engine  *flow.Engine
	config  func() *config.Config
	log     *slog.Logger
	discord *discord // nil without a webhook

	// AddActions, if set, adds to a message the ways that its reader can act. It runs
	// at delivery, so that a signed link is never stored or logged.
	AddActions func(context.Context, Message) (Message, error)
}

// New returns a Notifier. Without a webhook, news goes to the log alone.
func New(database *db.DB, engine *flow.Engine, current func() *config.Config, webhook secret.Value, log *slog.Logger) (*Notifier, error) {
	n := &Notifier{db: database, engine: engine, config: current, log: log}
	if !webhook.IsZero() {
		var err error
		if n.discord, err = newDiscord(webhook); err != nil {
			return nil, err
		}
	}
	engine.Register(flow.Definition{Name: deliverFlow, Lane: flow.Control, Transient: true, Run: n.deliver})
	return n, nil
}

// Send publishes a message if tx commits. Nothing waits for Discord.
func (n *Notifier) Send(ctx context.Context, tx *db.Tx, message Message) error {
	tx.OnCommit(func() { n.print(message) })
	if !n.forDiscord(message) {
		return nil
	}
	encoded, err := json.Marshal(message)
	if err != nil {
		return fmt.Errorf("encode a message: %w", err)
	}
	if err := tx.QueueMessage(ctx, encoded); err != nil {
		return err
	}
	return n.startDelivery(ctx, tx)
}

// SendUnqueued publishes a message with one try, for when the database cannot queue it.
func (n *Notifier) SendUnqueued(ctx context.Context, message Message) {
	n.print(message)
	if n.forDiscord(message) {
		if err := n.discord.send(ctx, message, ""); err != nil {
			n.log.Warn("Discord did not take a message", "error", err)
		}
	}
}

func (n *Notifier) forDiscord(message Message) bool {
	muted := slices.ContainsFunc(n.config().Discord.Mute, func(name string) bool {
		return strings.EqualFold(name, string(message.Event))
	})
	return n.discord != nil && !n.discord.deleted.Load() && !muted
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
