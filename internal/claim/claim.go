// Package claim turns a trigger label or a submission into an item. A poll only
// nominates a label; the claim itself is a flow, so that a crash anywhere resumes it.
package claim

import (
	"context"
	"fmt"
	"time"

	"github.com/atelier-works/factory/internal/config"
	"github.com/atelier-works/factory/internal/db"
	"github.com/atelier-works/factory/internal/flow"
	"github.com/atelier-works/factory/internal/github"
	"github.com/atelier-works/factory/internal/item"
	"github.com/atelier-works/factory/internal/notify"
	"github.com/atelier-works/factory/internal/pause"
	"github.com/atelier-works/factory/internal/post"
	"github.com/atelier-works/factory/internal/work"
)

const claimFlow = "claim"

// Claims is what claiming works with.
type Claims struct {
	DB       *db.DB
	Hub      *github.Hub
	Engine   *flow.Engine
	Items    *item.Items
	Notifier *notify.Notifier
	Pauses   *pause.Pauses
	Poster   *post.Poster
	// Settings reads a repository's own file, for the workflows that it defines.
	Settings func(context.Context, *config.Config, work.Repo) (config.RepoSettings, error)
}

// Register adds the flows of a claim, of a submission and of the end of a chore.
func (c *Claims) Register() {
	c.Engine.Register(flow.Definition{
		// Behind decisions, so that a flood of labels does not hold up a person.
		Name: claimFlow, Lane: flow.Control, Priority: 2, Transient: true, Run: c.claim, Failed: c.claimFailed,
	})
	c.Engine.Register(flow.Definition{Name: intakeFlow, Lane: flow.Control, Transient: true, Run: c.intake, Failed: c.intakeFailed})
	c.Engine.Register(flow.Definition{Name: closeChoreFlow, Lane: flow.Control, Priority: 2, Transient: true, Run: c.closeChore})
}

// nominee is a label that a poll has seen.
type nominee struct {
	RepoID    int64     `json:"repo_id"`
	Number    int       `json:"number"`
	Kind      work.Kind `json:"kind"`
	UpdatedAt time.Time `json:"updated_at"`
	Version   int       `json:"version"`
}

// key names the nominee's run and its notices. The query UnattendedNominations spells it too.
func (n nominee) key() string { return fmt.Sprintf("claim-%s-%d-%d", n.Kind, n.RepoID, n.Number) }

// claimRun is one run of the claim.
type claimRun struct {
	*Claims
	nominee
	r      *flow.Run
	repo   work.Repo
	client *github.Client
}

func (a claimRun) ref() string { return fmt.Sprintf("%s#%d", a.repo.Name, a.Number) }

func (c *Claims) claim(r *flow.Run) (flow.Ending, error) {
	a, err := c.begin(r)
	if err != nil {
		return nil, err
	}
	seen, err := a.look()
	switch {
	case err != nil:
		return nil, err
	case !seen.Labelled:
		return a.drop, nil
	case seen.Refusal != "":
		return a.leave(refused, seen, seen.Refusal), nil
	}
	obstacle, err := flow.Step(r, "make-way", a.findObstacle(seen))
	if err != nil || obstacle.State != "" {
		return a.leave(obstacle.State, seen, obstacle.Message), err
	}
	if recorded, err := flow.Commit(r, "record", a.record(seen)); err != nil || !recorded {
		return a.drop, err
	}
	if err := a.assign(); err != nil {
		return nil, err
	}
	owned, err := a.removeLabel(seen)
	return a.finish(seen, owned), err
}

func (c *Claims) begin(r *flow.Run) (claimRun, error) {
	a := claimRun{Claims: c, r: r}
	var err error
	if a.nominee, err = flow.Input[nominee](r); err != nil {
		return a, err
	}
	if a.repo, err = c.DB.Repo(r.Context(), a.RepoID); err != nil {
		return a, err
	}
	a.client = c.Hub.Of(a.repo)
	return a, c.Pauses.Check(r.Context(), a.RepoID, pause.GitHub)
}

func (a claimRun) record(seen labelReading) func(context.Context, *db.Tx) (bool, error) {
	return func(ctx context.Context, tx *db.Tx) (bool, error) {
		opened, err := tx.OpenClaim(ctx, a.RepoID, seen.EventID, a.r.ID)
		return opened == 1, err
	}
}

// finish closes the claim and, if it is ours, makes the item.
func (a claimRun) finish(seen labelReading, owned bool) flow.Ending {
	return func(ctx context.Context, tx *db.Tx) error {
		if err := tx.CloseClaim(ctx, a.RepoID, seen.EventID); err != nil {
			return err
		}
		if err := a.dropNomination(ctx, tx, a.nominee); err != nil || !owned {
			return err
		}
		// If an item has become active meanwhile, none is created, and that is no error.
		_, _, err := a.Items.Create(ctx, tx, item.Trigger{
			Kind: a.Kind, RepoID: a.RepoID, Number: a.Number, Snapshot: seen.Snapshot, URL: seen.URL, Workflow: seen.Workflow,
			Actor: seen.Actor, At: seen.LabelledAt, Message: fmt.Sprintf("Labelled %s by %s.", seen.Label, seen.Actor),
		})
		return err
	}
}
