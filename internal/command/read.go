package command

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/atelier-works/factory/internal/access"
	"github.com/atelier-works/factory/internal/db"
	"github.com/atelier-works/factory/internal/flow"
	"github.com/atelier-works/factory/internal/github"
	"github.com/atelier-works/factory/internal/notify"
	"github.com/atelier-works/factory/internal/post/markdown"
	"github.com/atelier-works/factory/internal/work"
)

const unreadNotice = "comments_unread"

// reading is the commands that a conversation holds and that have not been dealt with, oldest first.
type reading struct {
	Began  time.Time `json:"began"` // by the database's clock; zero if nothing was due
	Orders []order   `json:"orders"`
}

// read obeys what is new in a conversation.
func (c *Commands) read(r *flow.Run) (flow.Ending, error) {
	on, err := flow.Input[ref](r)
	if err != nil {
		return nil, err
	}
	talk, err := c.open(r, on)
	if err != nil {
		return nil, err
	}
	seen, err := flow.Step(r, "read", talk.newOrders)
	if err != nil || seen.Began.IsZero() {
		return nil, err
	}
	for i, o := range seen.Orders {
		if _, err := flow.Step(r, fmt.Sprintf("obey-%d", i+1), func(ctx context.Context) (bool, error) { return true, talk.obey(ctx, o) }); err != nil {
			return nil, err
		}
	}
	return talk.settle(seen.Began), nil
}

func (t conversation) newOrders(ctx context.Context) (reading, error) {
	row, err := t.DB.GetConversation(ctx, work.CommandLife, t.RepoID, t.Number)
	if db.Missing(err) { // another instance came first
		return reading{}, nil
	}
	seen := reading{Began: row.Now}
	if err != nil || row.Now.Sub(row.ListedAt) > work.CommandLife {
		return seen, err
	}
	remarks, err := t.client.Remarks(ctx, t.Number, row.Pull, row.Since)
	if errors.Is(err, github.ErrGone) {
		return seen, nil
	} else if err != nil {
		return seen, err
	}
	self, err := t.client.Self(ctx)
	if err != nil {
		return seen, err
	}
	checker := access.In(t.client, t.r.Config)
	for _, remark := range remarks {
		orders, err := t.unanswered(ctx, ordersIn(remark, row.Pull, self.User))
		if err == nil && len(orders) > 0 {
			orders, err = t.verifyOrders(ctx, orders, checker, self)
		}
		if err != nil {
			return seen, err
		}
		seen.Orders = append(seen.Orders, orders...)
	}
	return seen, nil
}

func (t conversation) unanswered(ctx context.Context, orders []order) ([]order, error) {
	if len(orders) == 0 {
		return nil, nil
	}
	keys := make([]string, len(orders))
	for i, o := range orders {
		keys[i] = o.Key
	}
	dealt, err := t.DB.CommandsDealtWith(ctx, t.RepoID, keys)
	return slices.DeleteFunc(orders, func(o order) bool { return slices.Contains(dealt, o.Key) }), err
}

// verifyOrders finds out what only GitHub knows about the orders of one remark.
func (t conversation) verifyOrders(ctx context.Context, orders []order, checker *access.Checker, self github.Account) (_ []order, err error) {
	remark, known := orders[0].Remark, facts{AllCommands: t.r.Config.GitHub.Commands}
	if known.Authorised, err = checker.Authorised(ctx, remark.Author); err != nil || !known.Authorised {
		return judge(orders, known), err
	}
	if known.Edited, err = t.client.Edited(ctx, remark); err != nil {
		return nil, err
	}
	if slices.ContainsFunc(orders, func(o order) bool { return o.Mention }) {
		known.PersonalAccount, err = t.isPersonalAccount(ctx, self)
	}
	return judge(orders, known), err
}

// isPersonalAccount reports whether factory's account shows signs of being a person's too. A mention of it is then meant for them.
func (t conversation) isPersonalAccount(ctx context.Context, self github.Account) (bool, error) {
	if self.Bot {
		return false, nil
	}
	if slices.ContainsFunc(t.r.Config.AllowedUsers, func(login string) bool { return strings.EqualFold(login, self.Login) }) {
		return true, nil
	}
	if started, err := t.DB.HasStartedWork(ctx, self.Login); err != nil || started {
		return started, err
	}
	// factory's own pull request is known by its item, since anyone may edit the marker away.
	if _, err := t.DB.IssueBehindPull(ctx, t.RepoID, t.Number); !db.Missing(err) {
		return false, err
	}
	issue, err := t.client.Issue(ctx, t.Number)
	_, _, marked := markdown.ParseMarker(issue.Body)
	return issue.Author.ID == self.ID && !marked, err
}

func (t conversation) settle(began time.Time) flow.Ending {
	return func(ctx context.Context, tx *db.Tx) error {
		if err := tx.SettleConversation(ctx, began, t.RepoID, t.Number); err != nil {
			return err
		}
		if failing, err := tx.ConversationsFail(ctx, t.RepoID); err != nil || failing {
			return err
		}
		return t.Notifier.Clear(ctx, tx, unreadNotice, strconv.FormatInt(t.RepoID, 10), "")
	}
}

// readFailed leaves the conversation due, so that no command is lost.
func (c *Commands) readFailed(r *flow.Run, failure *flow.Failure) flow.Ending {
	return func(ctx context.Context, tx *db.Tx) error {
		on, err := flow.Input[ref](r)
		if err != nil {
			return err
		}
		repo, err := tx.GetRepository(ctx, on.RepoID)
		if err != nil {
			return err
		}
		if err := tx.PutOffConversation(ctx, on.RepoID, on.Number); err != nil {
			return err
		}
		return c.Notifier.Raise(ctx, tx, notify.Notice{
			Code: unreadNotice, Subject: strconv.FormatInt(on.RepoID, 10), RepoID: on.RepoID,
			Title:   fmt.Sprintf("The comments on %s#%d could not be read", repo.Name, on.Number),
			Message: work.Sentence(failure.Message), Next: "factory keeps trying, and then obeys any command in them.",
		})
	}
}
