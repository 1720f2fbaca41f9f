// Package pipeline holds the stages: the flows in which the agent works on an item.
// Each reads from top to bottom as its steps.
package pipeline

import (
	"context"
	"fmt"

	"github.com/atelier-works/factory/internal/agent"
	"github.com/atelier-works/factory/internal/config"
	"github.com/atelier-works/factory/internal/db"
	"github.com/atelier-works/factory/internal/flow"
	"github.com/atelier-works/factory/internal/github"
	"github.com/atelier-works/factory/internal/item"
	"github.com/atelier-works/factory/internal/notify"
	"github.com/atelier-works/factory/internal/pipeline/change"
	"github.com/atelier-works/factory/internal/post"
	"github.com/atelier-works/factory/internal/work"
	"github.com/atelier-works/factory/internal/workspace"
)

// Later stages go first, so that work is finished before more is begun.
const (
	fixPriority          = 1
	reviewPriority       = 2
	implementPriority    = 3
	requirementsPriority = 4
	auditPriority        = 4
)

// exampleSubjects is how many recent commit subjects show the agent the repository's style.
const exampleSubjects = 12

// Stages is what the stages work with.
type Stages struct {
	DB       *db.DB
	Hub      *github.Hub
	Engine   *flow.Engine
	Items    *item.Items
	Agent    *agent.Agent
	Spaces   *workspace.Spaces
	Editor   *change.Editor
	Poster   *post.Poster
	Notifier *notify.Notifier
	Config   func() *config.Config
}

// Register makes the stages the flows of their statuses.
func (s *Stages) Register() {
	for _, stage := range []item.Stage{
		{Name: "requirements", Statuses: []work.Status{work.Picked, work.Drafting}, Priority: requirementsPriority, Run: s.advance},
		{Name: "implement", Statuses: []work.Status{work.Implementing}, Priority: implementPriority, Run: s.advance},
		{Name: "review", Statuses: []work.Status{work.Reviewing}, Priority: reviewPriority, Run: s.review},
		{Name: "fix", Statuses: []work.Status{work.Fixing}, Priority: fixPriority, Run: s.amend},
		{Name: "auditing", Statuses: []work.Status{work.Auditing}, Priority: auditPriority, Run: s.audit}, // "audit" is its schedule's flow
	} {
		stage.Lane = flow.Agent
		s.Items.Register(stage)
	}
}

func (s *Stages) repo(it work.Item) *github.Client { return s.Hub.Of(it.Repo) }

// outcomeSaver stores the commands that are run for an item. It does not need the item's run to hold its lease.
func (s *Stages) outcomeSaver(itemID int64) func(context.Context, workspace.Outcome) error {
	return func(ctx context.Context, outcome workspace.Outcome) error {
		return outcome.Save(ctx, s.DB.Queries, itemID)
	}
}

// stillOpen is a step that cancels a retried item whose issue or pull request has been closed.
// The poll does that only for active items.
func (s *Stages) stillOpen(r *flow.Run, it work.Item) error {
	if it.Retries == 0 {
		return nil
	}
	_, err := flow.Step(r, fmt.Sprintf("still-open-%d", it.Retries), func(ctx context.Context) (bool, error) {
		return true, post.StillOpen(s.repo(it), it.Number)(ctx)
	})
	return err
}
