package command

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/atelier-works/factory/internal/db"
	"github.com/atelier-works/factory/internal/item"
	"github.com/atelier-works/factory/internal/post/markdown"
	"github.com/atelier-works/factory/internal/work"
)

// effect is what an order changes in the database.
type effect func(context.Context, *db.Tx) error

// obey takes an order or refuses it, and has it answered.
func (t conversation) obey(ctx context.Context, o order) error {
	switch {
	case o.Ignored:
		return t.commitOnce(ctx, o)
	case o.Refusal != "":
		return t.commitOnce(ctx, o, t.refuse(o, o.Refusal))
	}
	err := t.take(ctx, o)
	if refusal, refused := errors.AsType[*work.Refusal](err); refused {
		return t.commitOnce(ctx, o, t.refuse(o, refusal.Message))
	}
	return err
}

// take carries an order out. The error may be a *work.Refusal.
func (t conversation) take(ctx context.Context, o order) error {
	if o.Verb == markdown.Steer {
		return t.steer(ctx, o)
	}
	effects, err := t.prepare(ctx, o)
	if err != nil {
		return err
	}
	caveat := ""
	if o.Verb == markdown.Resume && o.Text != "" {
		caveat = "gave the pull request back, but the text after it starts nothing. To ask for a change, comment `/factory fix TEXT` on the pull request."
	}
	return t.commitOnce(ctx, o, append(effects, func(ctx context.Context, tx *db.Tx) error { return t.acknowledge(ctx, tx, o, caveat) })...)
}

// steer stores a message, and says so if no agent is there to get it.
func (t conversation) steer(ctx context.Context, o order) error {
	items, err := t.itemsHere(ctx, o)
	if err != nil {
		return err
	}
	it := itemToSteer(items)
	return t.commitOnce(ctx, o, func(ctx context.Context, tx *db.Tx) error {
		id, err := t.Items.Steer(ctx, tx, it.ID, item.Message{Text: o.Text, Actor: o.Remark.Author.Login, CommentID: o.Remark.ID})
		if err != nil {
			return err
		}
		listeners, err := tx.SteeringListeners(ctx, id)
		if err != nil {
			return err
		}
		if listeners.Active {
			return t.acknowledge(ctx, tx, o, "")
		}
		next, err := tx.HowToBeHeard(ctx, it.ID)
		if err != nil {
			return err
		}
		return t.acknowledge(ctx, tx, o, "is stored, but nothing is at work. "+next)
	})
}

// commitOnce commits an order's effects, unless it has been dealt with.
func (t conversation) commitOnce(ctx context.Context, o order, effects ...effect) error {
	return t.r.Tx(ctx, func(tx *db.Tx) error {
		if first, err := tx.DealWithCommand(ctx, t.RepoID, o.Key); err != nil || first == 0 {
			return err
		}
		for _, do := range effects {
			if err := do(ctx, tx); err != nil {
				return err
			}
		}
		return nil
	})
}

// prepare reads what an order depends on. The error may be a *work.Refusal.
func (t conversation) prepare(ctx context.Context, o order) ([]effect, error) {
	by := o.Remark.Author.Login
	switch o.Verb {
	case markdown.Fix:
		return t.start(ctx, o, work.PRFix)
	case markdown.Review:
		return t.start(ctx, o, work.PRReview)
	case markdown.Pause, markdown.Resume:
		return t.handOver(ctx, o)
	case markdown.Approve, markdown.Reject:
		return nil, t.decide(ctx, o)
	}
	items, err := t.itemsHere(ctx, o)
	if err != nil {
		return nil, err
	}
	if o.Verb == markdown.Cancel {
		return t.cancel(o, items)
	}
	return []effect{func(ctx context.Context, tx *db.Tx) error {
		_, err := t.Items.Retry(ctx, tx, itemToRetry(items).ID, o.Text, by)
		return err
	}}, nil
}

// handOver pauses or resumes a pull request. On an issue, that is the one which its newest item opened.
func (t conversation) handOver(ctx context.Context, o order) ([]effect, error) {
	by := o.Remark.Author.Login
	if !o.Pull {
		issue, err := t.DB.LatestItem(ctx, t.RepoID, t.Number, work.Issue)
		if err != nil && !db.Missing(err) {
			return nil, err
		}
		t.Number = issue.Work().PRNumber // in this call's copy of t
		if t.Number == 0 {
			return nil, work.Refuse("no_pull_request", fmt.Sprintf(
				"this issue has no pull request to %s; `/factory cancel` ends the work and keeps its edits", o.Verb))
		}
	}
	if o.Verb == markdown.Resume {
		return []effect{func(ctx context.Context, tx *db.Tx) error { return t.Items.Resume(ctx, tx, t.RepoID, t.Number, by) }}, nil
	}
	_, err := t.openPull(ctx)
	return []effect{t.dropQueued, func(ctx context.Context, tx *db.Tx) error { return t.Items.Pause(ctx, tx, t.RepoID, t.Number, by) }}, err
}

// itemsHere lists the items that an order may be about, newest first. There is at least one.
func (t conversation) itemsHere(ctx context.Context, o order) (items []work.Item, err error) {
	// A label and a comment are often seen together. The claim ends as its item begins, so it is read first.
	claiming, err := t.DB.BeingClaimed(ctx, t.RepoID, t.Number)
	if err != nil {
		return nil, err
	}
	rows, err := t.DB.ItemsInConversation(ctx, t.RepoID, t.Number)
	if err != nil {
		return nil, err
	}
	for _, row := range rows {
		// A pull request does not speak for a later cycle of its issue.
		if it := row.Work(); !o.Pull || it.Number == t.Number || it.PRNumber == t.Number {
			items = append(items, it)
		}
	}
	switch {
	case claiming && !slices.ContainsFunc(items, isActive):
		return nil, waitBriefly("the claim of its label")
	case len(items) == 0 && o.Pull:
		return nil, work.Refuse("no_item", "factory has no work on this pull request; `/factory fix` or `/factory review` starts some")
	case len(items) == 0:
		return nil, work.Refuse("no_item", fmt.Sprintf("factory has no work on this issue; the label `%s` starts it", t.r.Config.TriggerLabel))
	}
	return items, nil
}

func isActive(it work.Item) bool { return it.Status.Active() }

// itemToSteer is the item that is at work, or else the newest.
func itemToSteer(items []work.Item) work.Item {
	return items[max(slices.IndexFunc(items, isActive), 0)]
}

// itemToRetry is the newest stopped item that no newer item has replaced, or else the newest of all.
func itemToRetry(items []work.Item) work.Item {
	for i, it := range items {
		if it.Status.Stopped() && !slices.ContainsFunc(items[:i], func(newer work.Item) bool { return newer.Kind == it.Kind || newer.Kind == work.Issue }) {
			return it
		}
	}
	return items[0]
}

// cancel ends all that is at work, apart from what a person has asked for since the order was written.
func (t conversation) cancel(o order, items []work.Item) ([]effect, error) {
	by := o.Remark.Author.Login
	items = slices.DeleteFunc(items, func(it work.Item) bool { return !isActive(it) || it.ParentID == 0 && it.TriggeredAt.After(o.Remark.At) })
	if len(items) == 0 {
		return nil, work.Refuse("not_active", "factory is not at work here, so there is nothing to cancel")
	}
	effects := []effect{t.dropQueued}
	for _, it := range items {
		effects = append(effects, func(ctx context.Context, tx *db.Tx) error {
			_, err := t.Items.Cancel(ctx, tx, it.ID, work.CancelledBy(by), by)
			return err
		})
	}
	return effects, nil
}
