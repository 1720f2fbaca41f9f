// Package item owns the life of work items. Move is the only writer of a
// status, and commits everything that follows from it in its caller's transaction.
package item

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/atelier-works/factory/internal/config"
	"github.com/atelier-works/factory/internal/db"
	"github.com/atelier-works/factory/internal/flow"
	"github.com/atelier-works/factory/internal/notify"
	"github.com/atelier-works/factory/internal/pause"
	"github.com/atelier-works/factory/internal/work"
	"github.com/atelier-works/factory/internal/workflow"
)

// ErrMoved means that the item is not in the status that a move expected.
var ErrMoved = errors.New("the item has moved meanwhile")

// maxEventRunes bounds a line of a timeline, and the reason of a stop.
const maxEventRunes = 4000

// Items creates and moves items.
type Items struct {
	db       *db.DB
	engine   *flow.Engine
	notifier *notify.Notifier
	pauses   *pause.Pauses
	config   func() *config.Config
	flows    map[work.Status]string
}

// New returns the items. Stages then register themselves.
func New(database *db.DB, engine *flow.Engine, notifier *notify.Notifier, pauses *pause.Pauses, current func() *config.Config) *Items {
	engine.OnWait(refreshAfterWait)
	return &Items{db: database, engine: engine, notifier: notifier, pauses: pauses, config: current, flows: map[work.Status]string{}}
}

// Trigger is what an item is made from.
type Trigger struct {
	Kind     work.Kind
	RepoID   int64
	Number   int
	Snapshot work.Snapshot
	URL      string
	Actor    string
	At       time.Time
	Workflow string // only for an issue; empty means the default
	ParentID int64  // the item that it follows up, whose budget it shares
	Message  string // the first line of its timeline
}

// Create inserts an item and starts its first stage. It reports false if such an item is active already.
func (s *Items) Create(ctx context.Context, tx *db.Tx, t Trigger) (work.Item, bool, error) {
	if t.Kind == work.Issue {
		t.Workflow = cmp.Or(t.Workflow, workflow.Default)
	}
	id, err := tx.InsertItem(ctx, db.InsertItemParams{
		Kind: t.Kind, RepoID: db.ID(t.RepoID), Number: t.Number, Status: t.Kind.First(),
		Title: t.Snapshot.Title, Body: t.Snapshot.Body, Author: t.Snapshot.Author, URL: t.URL,
		Actor: t.Actor, TriggeredAt: t.At, Workflow: t.Workflow, ParentID: db.ID(t.ParentID),
	})
	if db.Missing(err) {
		return work.Item{}, false, nil
	}
	if err != nil {
		return work.Item{}, false, err
	}
	it, err := tx.Item(ctx, id)
	if err != nil {
		return it, false, err
	}
	return it, true, s.arrive(ctx, tx, "", it, work.Outcome{To: it.Status, Message: t.Message, Actor: t.Actor})
}

// Move takes an item from the status in it to the outcome's, together with the
// event, the approval request, the next flow and the news.
func (s *Items) Move(ctx context.Context, tx *db.Tx, it work.Item, out work.Outcome) (work.Item, error) {
	if !it.Kind.CanMove(it.Status, out.To) {
		return it, fmt.Errorf("item %d cannot move from %s to %s", it.ID, it.Status, out.To)
	}
	next := afterMove(it, out)
	moved, err := tx.MoveItem(ctx, db.MoveItemParams{
		ID: it.ID, FromStatus: it.Status, FromAttempt: it.Attempt,
		ToStatus: next.Status, Attempt: next.Attempt, ResumeStatus: next.Resume,
		ReasonCode: next.Reason.Code, ReasonMessage: next.Reason.Message, ReasonNext: next.Reason.Next,
		PRNumber: next.PRNumber, PRURL: next.PRURL,
	})
	if err != nil {
		return it, err
	}
	if moved == 0 {
		return it, ErrMoved
	}
	stepsLeft, err := followCourse(ctx, tx, next, out)
	if err != nil {
		return it, err
	}
	goesOn := next.Status == work.Approved && next.Reason.Code == "" && stepsLeft && s.config().Implement.Enabled
	if err := s.arrive(ctx, tx, it.Status, next, out); err != nil {
		return it, err
	}
	if goesOn {
		return s.Move(ctx, tx, next, work.Outcome{To: work.Implementing})
	}
	if next.Status == work.Approved {
		return next, s.tellOfEnd(ctx, tx, next, out)
	}
	return next, nil
}

func afterMove(it work.Item, out work.Outcome) work.Item {
	next := it
	next.Status, next.Reason, next.Resume = out.To, out.Reason, ""
	next.Reason.Message = work.Shorten(next.Reason.Message, maxEventRunes)
	next.Reason.Next = strings.ReplaceAll(next.Reason.Next, "{id}", strconv.FormatInt(it.ID, 10))
	if out.To.Stopped() {
		next.Resume = cmp.Or(out.Resume, it.Status)
	}
	if out.NewAttempt {
		next.Attempt++
	}
	if out.PRNumber != 0 {
		next.PRNumber, next.PRURL = out.PRNumber, out.PRURL
	}
	return next
}

// arrive does all that follows from an item having reached its status.
func (s *Items) arrive(ctx context.Context, tx *db.Tx, from work.Status, it work.Item, out work.Outcome) error {
	RefreshStandings(ctx, tx, it.Repo.ID, it.Number)
	err := tx.InsertEvent(ctx, db.InsertEventParams{
		ItemID: it.ID, FromStatus: from, ToStatus: it.Status, Actor: out.Actor,
		Message: work.Shorten(cmp.Or(out.Message, it.Reason.Message), maxEventRunes),
	})
	if err != nil {
		return err
	}
	if from == work.AwaitingApproval {
		if err := tx.CancelBlockingApprovals(ctx, it.ID); err != nil {
			return err
		}
	}
	if message, newsworthy := news(from, it, out); newsworthy {
		if err := s.notifier.Send(ctx, tx, message); err != nil {
			return err
		}
	}
	switch {
	case out.Ask != nil:
		return s.Ask(ctx, tx, it, *out.Ask)
	case it.Status.Active() && it.Status != work.AwaitingApproval:
		return s.Continue(ctx, tx, it)
	}
	return nil
}

// Remark adds a line to an item's timeline without moving it.
func (s *Items) Remark(ctx context.Context, tx *db.Tx, itemID int64, message string) error {
	return remarkBy(ctx, tx, itemID, "", message)
}

func remarkBy(ctx context.Context, tx *db.Tx, itemID int64, actor, message string) error {
	return tx.InsertEvent(ctx, db.InsertEventParams{ItemID: itemID, Actor: actor, Message: work.Shorten(message, maxEventRunes)})
}

// remarkOnIssueBehind adds a line to the timeline of the issue that a pull request came from, if there is one.
func remarkOnIssueBehind(ctx context.Context, tx *db.Tx, repoID int64, pull int, actor, message string) error {
	issue, err := tx.IssueBehindPull(ctx, repoID, pull)
	if db.Missing(err) {
		return nil
	}
	if err != nil {
		return err
	}
	return remarkBy(ctx, tx, issue.ID, actor, message)
}
