// Package post writes to GitHub exactly once, as nearly as that can be done
// with an API that has no transactions, and renders what is written.
package post

import (
	"context"
	"time"

	"github.com/atelier-works/factory/internal/flow"
	"github.com/atelier-works/factory/internal/github"
)

// settleTime is how long GitHub gets to show a write whose answer was lost.
const settleTime = 30 * time.Second

// Write is one change to GitHub.
type Write[T any] struct {
	Repo *github.Client
	// Look finds the write if it has happened, and removes any later copy of it.
	Look func(context.Context) (T, bool, error)
	// Still returns an error, usually a Stop, if the issue or pull request is no longer as the work assumed.
	Still func(context.Context) error
	Send  func(context.Context) (T, error)
	// Idempotent says that sending twice does no harm, so there is nothing to wait out.
	Idempotent bool
}

// Once is a step that makes a write. It waits for its turn, looks whether the write has
// happened already, checks that this worker still owns the run, and then sends it.
func Once[T any](r *flow.Run, step string, write Write[T], policy ...flow.Policy) (T, error) {
	return flow.Step(r, step, func(ctx context.Context) (result T, err error) {
		ago, unsure, err := r.SentAgo(ctx, step)
		if err != nil {
			return result, err
		}
		if err := write.Repo.Pace(ctx); err != nil {
			return result, err
		}
		if write.Look != nil {
			if result, found, err := write.Look(ctx); err != nil || found {
				return result, err
			}
		}
		if unsure && !write.Idempotent && ago < settleTime {
			return result, &flow.Wait{For: settleTime - ago, Reason: "GitHub to show whether it took a post"}
		}
		if write.Still != nil {
			if err := write.Still(ctx); err != nil {
				return result, err
			}
		}
		if err := r.MarkSent(ctx, step, true); err != nil {
			return result, err
		}
		// A write that is cut off has an unknown outcome, so shutting down lets it finish.
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Minute)
		defer cancel()
		if result, err = write.Send(ctx); err != nil {
			if !github.MayHaveHappened(err) {
				_ = r.MarkSent(ctx, step, false) // if this is lost, the next try only waits longer
			}
			return result, err
		}
		return firstCopy(ctx, write, result), nil
	}, policy...)
}

// firstCopy looks again, in case a late write or a replaced worker made a second copy.
func firstCopy[T any](ctx context.Context, write Write[T], sent T) T {
	if write.Idempotent {
		return sent
	}
	if first, found, err := write.Look(ctx); err == nil && found {
		return first
	}
	return sent
}
