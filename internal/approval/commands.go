package approval

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/atelier-works/factory/internal/access"
	"github.com/atelier-works/factory/internal/db"
	"github.com/atelier-works/factory/internal/flow"
	"github.com/atelier-works/factory/internal/github"
	"github.com/atelier-works/factory/internal/notify"
	"github.com/atelier-works/factory/internal/post"
	"github.com/atelier-works/factory/internal/work"
)

const commandsFlow = "approval-commands"

// Observe notes which waiting drafts may have new comments.
func (a *Approvals) Observe(ctx context.Context, tx *db.Tx, repoID int64, entries []github.Entry) error {
	if !a.Config().Approval.OnGitHub {
		return nil
	}
	numbers, updates := make([]int, len(entries)), make([]time.Time, len(entries))
	for i, entry := range entries {
		numbers[i], updates[i] = entry.Number, entry.UpdatedAt
	}
	return tx.NoteIssueUpdates(ctx, repoID, numbers, updates)
}

// StartReadingCommands starts a run for each waiting draft with unread comments.
func (a *Approvals) StartReadingCommands(ctx context.Context) error {
	if !a.Config().Approval.OnGitHub {
		return nil
	}
	unread, err := a.DB.ApprovalsWithUnreadComments(ctx)
	if err != nil {
		return err
	}
	for _, request := range unread {
		err := a.DB.Tx(ctx, func(tx *db.Tx) error {
			order := flow.Order{Flow: commandsFlow, Key: fmt.Sprintf("commands-%d", request.ID)}
			if started, err := flow.StartWith(ctx, a.Engine, tx, order, request.ID); err != nil || !started {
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

// readCommands looks twice, since a comment in the same second as the last
// change does not move the issue's update time.
func (a *Approvals) readCommands(r *flow.Run) (flow.Ending, error) {
	obey := func(ctx context.Context) (over bool, err error) { return a.obey(ctx, r) }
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
func (a *Approvals) obey(ctx context.Context, r *flow.Run) (bool, error) {
	request, it, err := a.requestOf(r)
	if err != nil || request.Status != work.RequestPending {
		return true, err
	}
	repo := a.Hub.Repo(it.Repo.ID, it.Repo.Name)
	self, err := repo.Self(ctx)
	if err != nil {
		return false, err
	}
	comments, err := repo.Comments(ctx, it.Number, it.TriggeredAt)
	if err != nil {
		return false, err
	}
	// A command is about the draft that was showing, so only those after this one count.
	shown := slices.IndexFunc(comments, func(c github.Comment) bool {
		return post.Is(it, post.DraftKind(it.Attempt), self, c.Author, c.CreatedAt, c.Body)
	})
	if shown < 0 {
		return true, nil
	}
	checker := access.In(repo, r.Config)
	for _, comment := range comments[shown+1:] {
		decision, isCommand := parseCommand(comment.Body)
		if !isCommand || comment.ID <= request.RefusedCommandID || post.Ours(self, comment.Author, comment.Body) {
			continue
		}
		if authorised, err := checker.Authorised(ctx, comment.Author); err != nil {
			return false, err
		} else if !authorised {
			continue
		}
		decision.RequestID, decision.By, decision.Login, decision.Via = request.ID, comment.Author.Login, comment.Author.Login, "github"
		if err = checkCommand(decision, comments[shown], comment); err == nil {
			_, err = a.Decide(ctx, decision)
		}
		refusal, refused := errors.AsType[*work.Refusal](err)
		if !refused {
			return true, err
		}
		if err := r.Tx(ctx, func(tx *db.Tx) error { return a.refuseCommand(ctx, tx, request, it, comment, refusal) }); err != nil {
			return false, err
		}
	}
	return false, nil
}

var command = regexp.MustCompile(`(?is)^/factory[\s\x{3000}]+(approve|reject)(?:[\s\x{3000}:.,!]+(.*))?$`)

// parseCommand reads a comment that starts with a command. One that is quoted or mentioned is none.
func parseCommand(body string) (Decision, bool) {
	match := command.FindStringSubmatch(strings.TrimSpace(body))
	if match == nil {
		return Decision{}, false
	}
	if strings.EqualFold(match[1], "approve") {
		return Decision{Status: work.RequestApproved, Note: match[2]}, true
	}
	return Decision{Status: work.RequestRejected, Note: match[2]}, true
}

// checkCommand refuses edited comments, since anyone with write access can edit anyone's.
func checkCommand(decision Decision, draft, comment github.Comment) error {
	switch {
	case comment.UpdatedAt.After(comment.CreatedAt):
		return work.Refuse("edited", "the comment was edited; write the command in a new one")
	case decision.Status == work.RequestApproved && draft.UpdatedAt.After(draft.CreatedAt):
		return work.Refuse("edited", "the draft's comment was edited, so it does not show what would be built; reject it with the change as the reason")
	case decision.Status == work.RequestRejected && decision.Note == "":
		return work.Refuse("no_reason", "a rejection needs a reason; write it after `/factory reject`")
	}
	return nil
}

func (a *Approvals) refuseCommand(
	ctx context.Context, tx *db.Tx, request db.ApprovalRequest, it work.Item, comment github.Comment, refusal *work.Refusal,
) error {
	title := fmt.Sprintf("The command of %s on %s was refused", comment.Author.Login, it.Ref())
	if err := tx.RefuseCommand(ctx, comment.ID, request.ID); err != nil {
		return err
	}
	if err := a.Items.Remark(ctx, tx, it.ID, title+": "+refusal.Error()); err != nil {
		return err
	}
	return a.Notifier.Send(ctx, tx, notify.Message{
		Event: notify.CommandRefused, Tone: notify.Bad, Title: title, Text: refusal.Error(), URL: comment.URL, Ping: comment.Author.Login, ItemID: it.ID,
	})
}
