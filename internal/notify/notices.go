package notify

import (
	"context"

	"github.com/atelier-works/factory/internal/db"
)

// Notice is a condition that an operator should know of.
type Notice struct {
	Code    string
	Subject string // tells notices with the same code apart
	RepoID  int64  // the repository that it is about, if any
	Title   string
	Message string // the cause, as far as the title does not give it
	Next    string // the remedy, or what factory does about it
	URL     string
}

// Raise announces a notice. One that stands already only takes the new words.
func (n *Notifier) Raise(ctx context.Context, tx *db.Tx, notice Notice) error {
	raised, err := tx.RaiseNotice(ctx, db.RaiseNoticeParams{
		Code: notice.Code, Subject: notice.Subject, RepoID: db.ID(notice.RepoID),
		Title: notice.Title, Message: notice.Message, Remedy: notice.Next,
	})
	if err != nil {
		return err
	}
	if raised == 0 {
		return tx.RewordNotice(ctx, db.RewordNoticeParams{
			Code: notice.Code, Subject: notice.Subject, Title: notice.Title, Message: notice.Message, Remedy: notice.Next,
		})
	}
	return n.Send(ctx, tx, Message{
		Event: Raised, Notice: notice.Code, Tone: Bad, Title: notice.Title, Text: notice.Message, Next: notice.Next, URL: notice.URL,
	})
}

// Clear says that a notice's cause is gone. If the notice stood and news is not
// empty, that is announced.
func (n *Notifier) Clear(ctx context.Context, tx *db.Tx, code, subject, news string) error {
	cleared, err := tx.ClearNotice(ctx, code, subject)
	if err != nil || len(cleared) == 0 || news == "" {
		return err
	}
	return n.Send(ctx, tx, Message{Event: Cleared, Notice: code, Tone: Good, Title: news})
}

// RaiseNow is Raise in a transaction of its own.
func (n *Notifier) RaiseNow(ctx context.Context, notice Notice) error {
	return n.db.Tx(ctx, func(tx *db.Tx) error { return n.Raise(ctx, tx, notice) })
}

// ClearNow is Clear in a transaction of its own.
func (n *Notifier) ClearNow(ctx context.Context, code, subject, news string) error {
	return n.db.Tx(ctx, func(tx *db.Tx) error { return n.Clear(ctx, tx, code, subject, news) })
}

// Resolve puts a notice away at a person's request. It is not raised again while its cause lasts.
func (n *Notifier) Resolve(ctx context.Context, id int64, by string) (db.Notice, error) {
	return n.db.ResolveNotice(ctx, by, id)
}
