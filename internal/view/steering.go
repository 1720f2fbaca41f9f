package view

import (
	"context"
	"time"

	"github.com/atelier-works/factory/internal/db"
)

// Reach says when a steering message reaches an agent.
type Reach string

// The reaches.
const (
	ReachesNow     Reach = "now"      // an agent is running
	ReachesNextRun Reach = "next_run" // the work goes on, or waits for a decision
	ReachesLater   Reach = "later"    // nothing is at work until someone starts it
)

// Steered is a steering message that has just been stored.
type Steered struct {
	ID      int64  `json:"id"`
	ItemID  int64  `json:"item_id"`
	Reaches Reach  `json:"reaches"`
	Next    string `json:"next,omitempty" jsonschema:"What brings an agent to the message, if nothing is at work."`
}

// Sentence tells the sender what happens next.
func (s Steered) Sentence() string {
	switch s.Reaches {
	case ReachesNow:
		return "The running agent gets the message now."
	case ReachesNextRun:
		return "The message is stored, and the agent gets it at its next run."
	}
	return "The message is stored, but nothing is at work. " + s.Next
}

// Steered reads who is there to hear a message.
func (v Reader) Steered(ctx context.Context, itemID, messageID int64) (Steered, error) {
	listeners, err := v.DB.SteeringListeners(ctx, messageID)
	steered := Steered{ID: messageID, ItemID: itemID, Reaches: ReachesLater}
	switch {
	case listeners.Running && listeners.Active:
		steered.Reaches = ReachesNow
	case listeners.Active:
		steered.Reaches = ReachesNextRun
	case err == nil:
		steered.Next, err = v.DB.HowToBeHeard(ctx, itemID)
	}
	return steered, err
}

// Message is a steering message.
type Message struct {
	ID    int64     `json:"id"`
	Text  string    `json:"text"`
	Actor string    `json:"actor"`
	At    time.Time `json:"at"`
}

// Undelivered lists an item's steering messages that no agent has had yet, oldest first.
func (v Reader) Undelivered(ctx context.Context, itemID int64) ([]Message, error) {
	rows, err := v.DB.UndeliveredSteering(ctx, itemID)
	return all(rows, func(row db.UndeliveredSteeringRow) Message { return Message(row) }), err
}
