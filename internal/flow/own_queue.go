package flow

import (
	"context"

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/rivertype"
)

// ownQueue is served by this instance alone. It holds inherited runs, and those for spare workers.
// The query AbandonedRuns spells it too.
func (e *Engine) ownQueue() string { return "own-" + e.instance.ID }

type queueState int

const (
	closed queueState = iota
	serving
	closing // it takes no job, and has yet to be removed
)

func (e *Engine) openOwnQueue() error {
	if e.own != closed {
		return nil
	}
	e.own = closing // River keeps a queue that it could not start
	err := e.river.Queues().Add(e.ownQueue(), river.QueueConfig{MaxWorkers: e.instance.workers(string(Agent)) + spareWorkers})
	if err == nil {
		e.own = serving
	}
	return err
}

// closeOwnQueue stops polling for its jobs once none is left.
func (e *Engine) closeOwnQueue(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, beatEvery)
	defer cancel()
	left, err := e.river.JobList(ctx,
		river.NewJobListParams().Queues(e.ownQueue()).States(rivertype.JobStateAvailable, rivertype.JobStateRunning).First(1))
	if err != nil || len(left.Jobs) > 0 {
		return err
	}
	// Removing waits for the workers, and that of a cancelled job may still be stopping its agent.
	e.own = closing
	if e.river.Queues().Remove(ctx, e.ownQueue()) == nil {
		e.own = closed
	}
	return nil
}
