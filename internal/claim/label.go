package claim

import (
	"context"
	"errors"

	"github.com/atelier-works/factory/internal/flow"
	"github.com/atelier-works/factory/internal/github"
	"github.com/atelier-works/factory/internal/post"
	"github.com/atelier-works/factory/internal/work"
)

// assign shows on the issue who has taken it. The claim does not depend on it.
func (a claimRun) assign() error {
	if a.Kind != work.Issue {
		return nil
	}
	_, err := post.Once(a.r, "assign", post.Write[bool]{
		Repo: a.client, Idempotent: true,
		Send: func(ctx context.Context) (assigned bool, err error) {
			self, err := a.client.Self(ctx)
			if err == nil && !self.Bot {
				assigned, err = a.client.Assign(ctx, a.Number, self.Login)
			}
			if err != nil {
				a.r.Log.Debug("The issue was not assigned", "issue", a.ref(), "error", err)
			}
			return assigned, nil
		},
	})
	if flow.IsWait(err) {
		return err
	}
	return nil
}

// timelineWaits is how often a claim waits for GitHub's timeline. The waits come to about ten minutes.
const timelineWaits = 16

// removeLabel reports whether the claim is ours. If the label is gone already,
// the timeline says who took it: factory's account owns the claim, and anyone
// else has withdrawn it.
func (a claimRun) removeLabel(seen labelReading) (bool, error) {
	look := func(ctx context.Context) (owned, removed bool, err error) {
		self, err := a.client.Self(ctx)
		if err != nil {
			return false, false, err
		}
		events, err := a.client.LabelEvents(ctx, a.Number)
		for _, event := range eventsOf(events, seen.Label) {
			if event.ID > seen.EventID && !event.Added {
				return self.Is(event.Actor), true, nil
			}
		}
		return false, false, err
	}
	return post.Once(a.r, "remove-label", post.Write[bool]{
		Repo: a.client, Idempotent: true, Look: look,
		Send: func(ctx context.Context) (bool, error) {
			err := a.client.RemoveLabel(ctx, a.Number, seen.Label)
			if !errors.Is(err, github.ErrLabelAbsent) && !errors.Is(err, github.ErrNotFound) {
				return true, err
			}
			owned, removed, err := look(ctx)
			switch {
			case err != nil || removed:
				return owned, err
			case a.r.Waits() < timelineWaits:
				return false, &flow.Wait{Reason: "GitHub's timeline to show who removed the label", Fault: true}
			}
			return true, nil // a needless draft is better than a lost label
		},
	}, timelinePolicy)
}
