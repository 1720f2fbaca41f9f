package notify

import (
	"context"
	"errors"
	"time"

	"github.com/atelier-works/factory/internal/work"
)

// Destination is somewhere that news goes. Each has a package below this one.
type Destination interface {
	Service() Service
	// Send makes one try. Any error but the three below is an outage, which the queue waits out.
	Send(context.Context, Delivery) error
}

var (
	// ErrGone means that the address will take no message again.
	ErrGone = errors.New("the address takes no messages")
	// ErrRejected means that this message was refused, while others may not be.
	ErrRejected = errors.New("the message was rejected")
)

// ThrottledError asks for a pause before the next try.
type ThrottledError struct{ RetryAfter time.Duration }

func (e ThrottledError) Error() string { return "rate limited for " + e.RetryAfter.String() }

// Delivery is a message on its way to one destination.
type Delivery struct {
	Message
	ID     string    // the same at every try
	At     time.Time // when it was queued; zero if it could not be
	Item   work.Item // zero unless it is about an item that still exists
	PingID string    // the destination's own id of the person who is needed
}
