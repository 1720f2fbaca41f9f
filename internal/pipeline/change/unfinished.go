package change

import (
	"context"
	"errors"
	"time"

	"github.com/atelier-works/factory/internal/db"
	"github.com/atelier-works/factory/internal/flow"
	"github.com/atelier-works/factory/internal/work"
	"github.com/atelier-works/factory/internal/workspace"
)

// lastWriteTimeout is how long a run that has been stopped may take to store its work.
const lastWriteTimeout = 10 * time.Second

// keepUnfinished stores what an agent had done when it was stopped: for a retry, for another instance,
// or for the person who cancelled it. It returns the commit, which has no SHA if there is none.
func (l *loop[R]) keepUnfinished(ctx context.Context, space *workspace.Space, p progress[R]) progress[R] {
	fenced := errors.Is(context.Cause(ctx), flow.ErrFenced)
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), lastWriteTimeout)
	defer cancel()
	if fenced {
		if cancelled, _ := l.DB.CancelledWhileEditing(ctx, l.job.Item.ID, l.r.JobID); !cancelled {
			return p // the work is another job's now
		}
	}
	p, err := l.commit(ctx, space, p)
	if err == nil {
		err = l.r.Tx(ctx, func(tx *db.Tx) error { return l.keep(ctx, tx, p) })
	}
	if err != nil && !errors.Is(err, flow.ErrFenced) {
		l.r.Log.Warn("Unfinished work was not stored; it is still in this instance's worktree", "error", err)
	}
	return p
}

// closeEdits ends what OpenEdits began. If the item was cancelled meanwhile, its run could not store the commit, so this does.
func (l *loop[R]) closeEdits(p progress[R]) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(l.r.Context()), lastWriteTimeout)
	defer cancel()
	itemID := l.job.Item.ID
	err := l.DB.Tx(ctx, func(tx *db.Tx) error {
		cancelled, err := tx.CancelledWhileEditing(ctx, itemID, l.r.JobID)
		if err != nil {
			return err
		}
		if cancelled && p.SHA != "" {
			remark := "The edits so far are kept, unchecked. `factory diff` shows them, and `factory checkout` fetches them."
			if p.Faulty {
				remark = work.Shorten("The last edits are not kept. "+p.Feedback, 4000)
			}
			if err := errors.Join(l.keep(ctx, tx, p), tx.InsertEvent(ctx, db.InsertEventParams{ItemID: itemID, Message: remark})); err != nil {
				return err
			}
		}
		return tx.CloseEdits(ctx, itemID, l.r.JobID)
	})
	if err != nil && !db.Unavailable(err) {
		l.r.Log.Warn("The end of an agent's edits was not stored", "error", err)
	}
}
