package harness

import (
	"time"

	"github.com/atelier-works/factory/internal/gateway"
)

// Event is a Start, an Entry, a Usage or an Allowance. Entries arrive in order.
// The others overtake entries that still wait for a slow callback, and only the
// newest of each is delivered.
type Event interface{ event() }

// Start says that the agent is up.
type Start struct {
	Version string
	Model   string
}

// Usage is what the gateway has counted of a run so far. Each one replaces the one before.
type Usage gateway.Usage

// Allowance says how much of a subscription is used.
type Allowance struct {
	Windows []Window
	// Overage says that a window is used up, and that requests are billed as extra usage until OverageEnds.
	Overage     bool
	OverageEnds time.Time
}

// Window is a span of time, such as five hours or a week, that has an allowance of its own.
type Window struct {
	// Used is a share, from 0 to 1.
	Used float64
	// ResetsAt is zero if the API did not say.
	ResetsAt time.Time
}

// EntryKind says what an Entry records.
type EntryKind string

// The kinds of entry.
const (
	EntryText       EntryKind = "text"        // Text is what the agent said
	EntryToolCall   EntryKind = "tool_call"   // Summary is the call in one line, Text its input as JSON
	EntryToolResult EntryKind = "tool_result" // Text is what the tool returned
	EntryRetry      EntryKind = "retry"       // Text says why a request to the API is repeated
	EntryNote       EntryKind = "note"        // Text says that the transcript is incomplete
	EntrySteering   EntryKind = "steering"    // the agent has been given Message
)

// Entry is a piece of the transcript. Its strings are masked, short, valid UTF-8
// and free of control characters other than newline and tab, but still untrusted.
type Entry struct {
	At      time.Time
	Kind    EntryKind
	Tool    string
	Summary string
	Text    string
	IsError bool
	Message int64 // the ID of one of Request.Messages
}

func (Start) event()     {}
func (Usage) event()     {}
func (Allowance) event() {}
func (Entry) event()     {}
