package command

import (
	"context"
	"fmt"
	"time"

	"github.com/atelier-works/factory/internal/access"
	"github.com/atelier-works/factory/internal/db"
	"github.com/atelier-works/factory/internal/flow"
	"github.com/atelier-works/factory/internal/github"
	"github.com/atelier-works/factory/internal/item"
	"github.com/atelier-works/factory/internal/work"
)

// request is a fix or a review that a person has asked for.
type request struct {
	ref
	Kind     work.Kind     `json:"kind"`
	Snapshot work.Snapshot `json:"snapshot"`
	URL      string        `json:"url"`
	By       string        `json:"by"`
	At       time.Time     `json:"at"`
}

func (on ref) queueKey(kind work.Kind) string { return on.key(queueFlow + "-" + string(kind)) }

// start begins a fix or a review, as a label does. Like a label, the command vouches for the
// pull request's text only as it stood when the command was written.
func (t conversation) start(ctx context.Context, o order, kind work.Kind) ([]effect, error) {
	pull, err := t.openPull(ctx)
	if err != nil {
		return nil, err
	}
	if by, err := t.DB.PausedBy(ctx, t.RepoID, t.Number); err != nil {
		return nil, err
	} else if by != "" {
		return nil, work.Refuse("paused", by+" has taken this pull request over; `/factory resume` gives it back")
	}
	if _, edited, err := access.In(t.client, t.r.Config).OutsidersEdit(ctx, pull, o.Remark.At); err != nil {
		return nil, err
	} else if edited {
		return nil, work.Refuse("edited", "someone who may not start work has edited this pull request since; read it, then ask again")
	}
	asked := request{
		ref: t.ref, Kind: kind, Snapshot: pull.Snapshot(),
		URL: pull.URL, By: o.Remark.Author.Login, At: o.Remark.At,
	}
	return []effect{func(ctx context.Context, tx *db.Tx) error {
		if created, err := t.create(ctx, tx, asked); err != nil || created {
			return err
		}
		_, err := flow.StartWith(ctx, t.Engine, tx, flow.RunSpec{Flow: queueFlow, Key: t.queueKey(kind), Party: t.RepoID}, asked)
		return err
	}}, nil
}

func (t conversation) openPull(ctx context.Context) (github.Issue, error) {
	pull, err := t.client.Issue(ctx, t.Number)
	if err == nil && !pull.Open {
		err = work.Refuse("pull_closed", fmt.Sprintf("pull request #%d is no longer open", t.Number))
	}
	return pull, err
}

func (c *Commands) create(ctx context.Context, tx *db.Tx, asked request) (bool, error) {
	_, created, err := c.Items.Create(ctx, tx, item.Trigger{
		Kind: asked.Kind, RepoID: asked.RepoID, Number: asked.Number, Snapshot: asked.Snapshot, URL: asked.URL,
		Actor: asked.By, At: asked.At, Message: fmt.Sprintf("Asked for in a comment by %s.", asked.By),
	})
	return created, err
}

// queue starts a request once the item of its kind that was at work has ended. Requests that come meanwhile join it.
func (c *Commands) queue(r *flow.Run) (flow.Ending, error) {
	asked, err := flow.Input[request](r)
	if err != nil {
		return nil, err
	}
	_, err = flow.Commit(r, "create", func(ctx context.Context, tx *db.Tx) (bool, error) {
		ahead, err := tx.LatestItem(ctx, asked.RepoID, asked.Number, asked.Kind)
		if err != nil && !db.Missing(err) {
			return false, err
		}
		if !ahead.Active { // an insertion that fails would use up an item's number
			if created, err := c.create(ctx, tx, asked); err != nil || created {
				return true, err
			}
		}
		return false, &flow.Wait{For: 2 * time.Second, Reason: "the item ahead of it to end"}
	})
	return nil, err
}

func (t conversation) dropQueued(ctx context.Context, tx *db.Tx) error {
	if err := t.Engine.Cancel(ctx, tx, t.queueKey(work.PRFix)); err != nil {
		return err
	}
	return t.Engine.Cancel(ctx, tx, t.queueKey(work.PRReview))
}
