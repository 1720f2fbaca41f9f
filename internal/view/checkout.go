package view

import (
	"context"
	"time"

	"github.com/atelier-works/factory/internal/db"
	"github.com/atelier-works/factory/internal/work"
)

// Checkout says where an item's work is to be had: in a bundle until it is pushed, and then in its pull request.
type Checkout struct {
	ItemID     int64  `json:"item_id"`
	Repo       string `json:"repo"`
	CloneURL   string `json:"clone_url"`
	Pull       int    `json:"pull,omitempty"`
	Bundle     []byte `json:"bundle_base64,omitempty" jsonschema:"A git bundle whose HEAD is the work. The repository has its prerequisites."`
	LaterEdits int64  `json:"later_edits_item_id,omitempty" jsonschema:"A later fix of the pull request that ended short, and whose stored edits are not in this."`
}

// Checkout reads where an item's work is. If it has none, db.Missing is true of the error.
func (v Reader) Checkout(ctx context.Context, it work.Item, githubURL string) (c Checkout, err error) {
	c = Checkout{ItemID: it.ID, Repo: it.Repo.Name, CloneURL: githubURL + "/" + it.Repo.Name + ".git", Pull: it.PullNumber()}
	if c.LaterEdits, err = v.LaterEdits(ctx, it); err != nil {
		return c, err
	}
	if it.Status == work.PROpen || it.Status == work.RereviewRequested {
		return c, nil
	}
	switch c.Bundle, err = v.DB.GetBundle(ctx, it.ID); {
	case err == nil:
		c.Pull = 0
	case db.Missing(err) && c.Pull != 0:
		err = nil
	}
	return c, err
}

// AwaitEdits waits for the edits of an item that was just cancelled, which are stored once its agent has stopped.
func (v Reader) AwaitEdits(ctx context.Context, itemID int64) error {
	for {
		if coming, err := v.DB.EditsAreComing(ctx, itemID); err != nil || !coming {
			return err
		}
		time.Sleep(100 * time.Millisecond)
	}
}
