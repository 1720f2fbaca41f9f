// Package progress keeps one comment on GitHub in line with the standing of
// the work there. It compares rows, so no move waits for it or has to know of it.
package progress

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/atelier-works/factory/internal/config"
	"github.com/atelier-works/factory/internal/db"
	"github.com/atelier-works/factory/internal/flow"
	"github.com/atelier-works/factory/internal/github"
	"github.com/atelier-works/factory/internal/notify"
	"github.com/atelier-works/factory/internal/pause"
	"github.com/atelier-works/factory/internal/post"
	"github.com/atelier-works/factory/internal/work"
)

const (
	statusFlow   = "status-comment"
	failedNotice = "status_comment_failed"

	// progressGap is the least time between two writes if both show a routine standing.
	progressGap = time.Minute
	// resultGap is the least time between any other two.
	resultGap = 5 * time.Second
)

// Comments keeps the status comments.
type Comments struct {
	DB       *db.DB
	Hub      *github.Hub
	Engine   *flow.Engine
	Poster   *post.Poster
	Pauses   *pause.Pauses
	Notifier *notify.Notifier
	Config   func() *config.Config
}

// Register adds the flow that writes one comment. It goes last in its lane.
func (c *Comments) Register() {
	c.Engine.Register(flow.Definition{Name: statusFlow, Lane: flow.Control, Priority: 4, Transient: true, Run: c.write, Failed: c.failed})
}

// update is a standing that a comment has yet to show.
type update struct {
	RepoID   int64         `json:"repo_id"`
	Number   int           `json:"number"`
	ItemID   int64         `json:"item_id"`
	Standing work.Standing `json:"standing"`
	Digest   string        `json:"digest"`
}

// key names the update's run. The query OutdatedStatusComments spells it too.
func (u update) key() string { return fmt.Sprintf("status-%d-%d", u.RepoID, u.Number) }

func (u update) ended() bool {
	return slices.Contains([]work.StandingState{work.StandMerged, work.StandClosed, work.StandDone}, u.Standing.State)
}

// routine reports whether the standing is mere progress, which misleads nobody if it is shown for too long.
// The query OutdatedStatusComments spells it too.
func (u update) routine() bool {
	return (u.Standing.State == work.StandWorking || u.Standing.State == work.StandWaiting) && u.Standing.Next == ""
}

// Start starts a run for each comment that is out of date.
func (c *Comments) Start(ctx context.Context) error {
	if !c.Config().GitHub.StatusComment {
		return nil
	}
	rows, err := c.DB.OutdatedStatusComments(ctx, progressGap, resultGap)
	if err != nil {
		return err
	}
	for _, row := range rows {
		u := update{RepoID: row.RepoID, Number: row.Number, ItemID: row.ItemID, Standing: *row.Standing, Digest: row.Digest}
		err := c.DB.Tx(ctx, func(tx *db.Tx) error {
			_, err := flow.StartWith(ctx, c.Engine, tx, flow.RunSpec{Flow: statusFlow, Key: u.key(), Party: u.RepoID}, u)
			return err
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (c *Comments) write(r *flow.Run) (flow.Ending, error) {
	u, err := flow.Input[update](r)
	if err != nil || !r.Config.GitHub.StatusComment {
		return nil, err
	}
	if err := c.Pauses.Check(r.Context(), u.RepoID, pause.GitHub); err != nil {
		return nil, err
	}
	it, err := c.DB.Item(r.Context(), u.ItemID)
	if err != nil {
		return nil, err
	}
	shown, err := lastShown(r.Context(), c.DB.Queries, u)
	if err != nil {
		return nil, err
	}
	body, err := flow.Step(r, "render", func(ctx context.Context) (string, error) { return c.render(ctx, r.Config, it, u.Standing) })
	if err != nil {
		return nil, err
	}
	shown, err = c.Poster.ShowStatus(r, it, shown, body, !u.ended()) // nobody needs a new comment on work that is over
	return func(ctx context.Context, tx *db.Tx) error {
		if err := saveShown(ctx, tx, u, shown); err != nil {
			return err
		}
		return c.Notifier.Clear(ctx, tx, failedNotice, fmt.Sprint(u.RepoID), "")
	}, err
}

func (c *Comments) render(ctx context.Context, cfg *config.Config, it work.Item, standing work.Standing) (string, error) {
	// Read each time, since a repository can be made public.
	repo, err := c.Hub.Of(it.Repo).Info(ctx)
	if err != nil {
		return "", err
	}
	cost, err := c.DB.CostWithFollowUps(ctx, it.ID)
	if err != nil {
		return "", err
	}
	facts, err := c.DB.StandingFacts(ctx, []int64{it.ID})
	draftWaits := len(facts) > 0 && work.RequestKind(facts[0].RequestKind) == work.RequirementsRequest
	status := post.Status{
		Item: it, Standing: standing, DecidesHere: cfg.Approval.OnGitHub && draftWaits && standing.State == work.StandNeedsDecision,
		Private: repo.Private, CostUSD: cost.USD, CostEstimated: cost.Estimated, ConsoleURL: cfg.Console.PublicURL,
	}
	return c.Poster.Body(it, post.StatusKind, status.Render()), err
}

// failed records the standing as shown, so that a locked issue costs no request until the standing changes.
func (c *Comments) failed(r *flow.Run, failure *flow.Failure) flow.Ending {
	return func(ctx context.Context, tx *db.Tx) error {
		u, err := flow.Input[update](r)
		if err != nil {
			return err
		}
		shown, err := lastShown(ctx, tx.Queries, u)
		if err != nil {
			return err
		}
		if err := saveShown(ctx, tx, u, shown); err != nil {
			return err
		}
		return c.Notifier.Raise(ctx, tx, notify.Notice{
			Code: failedNotice, Subject: fmt.Sprint(u.RepoID), RepoID: u.RepoID, Title: "A status comment was not written",
			Message: work.Sentence(failure.Message), Next: "The work goes on, and factory tries again when its standing changes.",
		})
	}
}

func lastShown(ctx context.Context, q *db.Queries, u update) (post.StatusComment, error) {
	row, err := q.GetStatusComment(ctx, u.RepoID, u.Number)
	if db.Missing(err) {
		return post.StatusComment{}, nil
	}
	return post.StatusComment{ID: row.CommentID, Body: row.Body}, err
}

func saveShown(ctx context.Context, tx *db.Tx, u update, shown post.StatusComment) error {
	return tx.SaveStatusComment(ctx, db.SaveStatusCommentParams{
		ItemID: u.ItemID, CommentID: shown.ID, Body: shown.Body, Digest: u.Digest, Ended: u.ended(), Routine: u.routine(),
	})
}
