package command

import (
	"context"
	"fmt"

	"github.com/atelier-works/factory/internal/db"
	"github.com/atelier-works/factory/internal/flow"
	"github.com/atelier-works/factory/internal/github"
	"github.com/atelier-works/factory/internal/notify"
	"github.com/atelier-works/factory/internal/post"
	"github.com/atelier-works/factory/internal/post/markdown"
	"github.com/atelier-works/factory/internal/work"
)

// response is the input of the flow that answers an order. It has a run of its
// own, so that a write that has to wait holds up no later command.
type response struct {
	ref
	Key     string        `json:"key"`
	Remark  github.Remark `json:"remark"`
	Refusal string        `json:"refusal"`          // empty if the order was taken
	Caveat  string        `json:"caveat,omitempty"` // a warning that an order which was taken does less than its author may expect
}

func (t conversation) respond(ctx context.Context, tx *db.Tx, o order, refusal, caveat string) error {
	spec := flow.RunSpec{Flow: answerFlow, Key: t.key(answerFlow) + "-" + o.Key, Party: t.RepoID}
	_, err := flow.StartWith(ctx, t.Engine, tx, spec, response{ref: t.ref, Key: o.Key, Remark: o.Remark, Refusal: refusal, Caveat: caveat})
	return err
}

// acknowledge starts the answer to an order that was obeyed.
func (t conversation) acknowledge(ctx context.Context, tx *db.Tx, o order, caveat string) error {
	if o.Remark.Author.Bot { // it might answer a reply
		caveat = ""
	}
	return t.respond(ctx, tx, o, "", caveat)
}

// refuse tells people why an order was not obeyed. A bot gets no reply, since it might answer that.
func (t conversation) refuse(o order, why string) effect {
	by := o.Remark.Author
	news := notify.Message{
		Event: notify.CommandRefused, Tone: notify.Bad, Text: why, URL: o.Remark.URL, Ping: by.Login,
		Title: fmt.Sprintf("The command of %s on %s#%d was refused", by.Login, t.repo.Name, t.Number),
	}
	return func(ctx context.Context, tx *db.Tx) error {
		if key := o.voidedKey(); key != "" {
			if err := tx.VoidRequest(ctx, db.VoidRequestParams{RepoID: t.RepoID, Number: t.Number, Key: o.Key, Voids: key}); err != nil {
				return err
			}
		}
		items, err := tx.ItemsInConversation(ctx, t.RepoID, t.Number)
		if err == nil && len(items) > 0 {
			news.ItemID = items[0].ID
			err = t.Items.Remark(ctx, tx, news.ItemID, news.Title+": "+why)
		}
		if err != nil {
			return err
		}
		if err := t.Notifier.Send(ctx, tx, news); err != nil || by.Bot {
			return err
		}
		return t.respond(ctx, tx, o, why, "")
	}
}

// answer is the flow that reacts to an order, replies to it in one line, or does both.
func (c *Commands) answer(r *flow.Run) (flow.Ending, error) {
	in, err := flow.Input[response](r)
	if err != nil {
		return nil, err
	}
	talk, err := c.open(r, in.ref)
	if err != nil {
		return nil, err
	}
	if in.Refusal != "" {
		err = talk.reply(in, "refused", "was not obeyed: "+work.Line(in.Refusal)+".")
	} else {
		_, err = post.Once(r, "react", post.Write[bool]{
			Repo: talk.client, Idempotent: true,
			Send: func(ctx context.Context) (bool, error) { return true, talk.client.Acknowledge(ctx, in.Remark) },
		})
		if err == nil && in.Caveat != "" {
			err = talk.reply(in, "caveat", in.Caveat)
		}
	}
	if err != nil && !flow.IsWait(err) { // the comment may be gone, or its conversation locked
		r.Log.Warn("A command could not be answered on GitHub", "url", in.Remark.URL, "error", err)
		return nil, nil
	}
	return nil, err
}

// reply posts one line about an order, in the place where the order was given. The line begins with "This command".
func (t conversation) reply(in response, kind, predicate string) (err error) {
	// No item speaks here. The command's key makes the marker unique.
	here, kind := work.Item{Repo: t.repo, Number: in.Number, TriggeredAt: in.Remark.At}, kind+"-"+in.Key
	line := markdown.Defuse(fmt.Sprintf("[This command](%s) %s", in.Remark.URL, predicate))
	if in.Remark.Place == github.InThread {
		_, err = t.Poster.InThread(t.r, here, kind, post.Thread{FirstCommentID: in.Remark.ThreadID}, line)
	} else {
		_, err = t.Poster.Comment(t.r, here, kind, line)
	}
	return err
}
