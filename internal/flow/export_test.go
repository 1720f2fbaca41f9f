package flow

import "github.com/riverqueue/river"

// ReopenOwnQueue fails while that queue is still served.
func (e *Engine) ReopenOwnQueue() error {
	return e.river.Queues().Add(e.ownQueue(), river.QueueConfig{MaxWorkers: 1})
}
