// Package command turns a comment that is addressed to factory, such as
// `/factory approve`, into an action.
package command

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/atelier-works/factory/internal/access"
	"github.com/atelier-works/factory/internal/approval"
	"github.com/atelier-works/factory/internal/config"
	"github.com/atelier-works/factory/internal/db"
	"github.com/atelier-works/factory/internal/flow"
	"github.com/atelier-works/factory/internal/github"
	"github.com/atelier-works/factory/internal/item"
	"github.com/atelier-works/factory/internal/notify"
	"github.com/atelier-works/factory/internal/post"
	"github.com/atelier-works/factory/internal/work"
)

const flowName = "approval-commands"

// Reader reads the commands on issues whose drafts wait for a decision.
type Reader struct {
	DB        *db.DB
	Hub       *github.Hub
	Engine    *flow.Engine
	Items     *item.Items
	Approvals *approval.Approvals
	Notifier  *notify.Notifier
	Config    func() *config.Config
}

// Register adds the flow that reads an issue's commands.
func (c *Reader) Register() {
	c.Engine.Register(flow.Definition{Name: flowName, Lane: flow.Control, Transient: true, Run: c.read})
}

// Observe notes which waiting drafts may have new comments.
func (c *Reader) Observe(ctx context.Context, tx *db.Tx, repoID int64, entries []github.Entry) error {
	if !c.Config().Approval.OnGitHub {
		return nil
	}
	numbers, updates := make([]int, len(entries)), make([]time.Time, len(entries))
	for i, entry := range entries {
		numbers[i], updates[i] = entry.Number, entry.UpdatedAt
	}
	return tx.NoteIssueUpdates(ctx, repoID, numbers, updates)
}

// Start starts a run for each waiting draft with unread comments.
func (c *Reader) Start(ctx context.Context) error {
	if !c.Config().Approval.OnGitHub {
		return nil
	}
	unread, err := c.DB.ApprovalsWithUnreadComments(ctx)
	if err != nil {
		return err
	}
	for _, request := range unread {
		err := c.DB.Tx(ctx, func(tx *db.Tx) error {
			spec := flow.RunSpec{Flow: flowName, Key: fmt.Sprintf("commands-%d", request.ID)}
			if started, err := flow.StartWith(ctx, c.Engine, tx, spec, request.ID); err != nil || !started {
				return err
			}
			return tx.MarkCommentsRead(ctx, request.ID)
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// read looks twice, since a comment in the same second as the last
// change does not move the issue's update time.
func (c *Reader) read(r *flow.Run) (flow.Ending, error) {
	obey := func(ctx context.Context) (over bool, err error) { return c.obey(ctx, r) }
	if over, err := flow.Step(r, "read", obey); err != nil || over {
		return nil, err
	}
	if err := flow.Sleep(r, "settle", time.Second); err != nil {
		return nil, err
	}
	_, err := flow.Step(r, "read-again", obey)
	return nil, err
}

// obey decides by the first command that may, and reports whether the request is over.
func (c *Reader) obey(ctx context.Context, r *flow.Run) (bool, error) {
	request, it, err := c.Approvals.RequestOf(r)
	if err != nil || request.Status != work.RequestPending {
		return true, err
	}
	repo := c.Hub.Repo(it.Repo.ID, it.Repo.Name)
	self, err := repo.Self(ctx)
	if err != nil {
		return false, err
	}
	comments, err := repo.Comments(ctx, it.Number, it.TriggeredAt)
	if err != nil {
		return false, err
	}
	// A command is about the draft that was showing, so only those after this one count.
	shown := slices.IndexFunc(comments, func(comment github.Comment) bool {
		return post.Is(it, post.DraftKind(it.Attempt), self, comment.Author, comment.CreatedAt, comment.Body)
	})
	if shown < 0 {
		return true, nil
	}
	checker := access.In(repo, r.Config)
	for _, comment := range comments[shown+1:] {
		decision, isCommand := parse(comment.Body)
		if !isCommand || comment.ID <= request.RefusedCommandID || post.Ours(self, comment.Author, comment.Body) {
			continue
		}
		if authorised, err := checker.Authorised(ctx, comment.Author); err != nil {
			return false, err
		} else if !authorised {
			continue
		}
		decision.RequestID, decision.By, decision.Login, decision.Via = request.ID, comment.Author.Login, comment.Author.Login, "github"
		if err = check(decision, comments[shown], comment); err == nil {
			_, err = c.Approvals.Decide(ctx, decision)
		}
		refusal, refused := errors.AsType[*work.Refusal](err)
		if !refused {
			return true, err
		}
		if err := r.Tx(ctx, func(tx *db.Tx) error { return c.refuse(ctx, tx, request, it, comment, refusal) }); err != nil {
			return false, err
		}
	}
	return false, nil
}

func (c *Reader) refuse(
	ctx context.Context, tx *db.Tx, request db.ApprovalRequest, it work.Item, comment github.Comment, refusal *work.Refusal,
) error {
	title := fmt.Sprintf("The command of %s on %s was refused", comment.Author.Login, it.Ref())
	if err := tx.RefuseCommand(ctx, comment.ID, request.ID); err != nil {
		return err
	}
	if err := c.Items.Remark(ctx, tx, it.ID, title+": "+refusal.Error()); err != nil {
		return err
	}
	return c.Notifier.Send(ctx, tx, notify.Message{
		Event: notify.CommandRefused, Tone: notify.Bad, Title: title, Text: refusal.Error(), URL: comment.URL, Ping: comment.Author.Login, ItemID: it.ID,
	})
}
