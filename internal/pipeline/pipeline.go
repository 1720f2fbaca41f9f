// Package pipeline holds the stages: the flows in which Claude works on an item.
// Each reads from top to bottom as its steps.
package pipeline

import (
	"github.com/atelier-works/factory/internal/agent"
	"github.com/atelier-works/factory/internal/db"
	"github.com/atelier-works/factory/internal/flow"
	"github.com/atelier-works/factory/internal/github"
	"github.com/atelier-works/factory/internal/item"
	"github.com/atelier-works/factory/internal/pipeline/change"
	"github.com/atelier-works/factory/internal/pipeline/workspace"
	"github.com/atelier-works/factory/internal/post"
	"github.com/atelier-works/factory/internal/work"
)

// Later stages go first, so that work is finished before more is begun.
const (
	implementPriority    = 3
	requirementsPriority = 4
)

// Stages is what the stages work with.
type Stages struct {
	DB     *db.DB
	Hub    *github.Hub
	Items  *item.Items
	Agent  *agent.Agent
	Spaces *workspace.Spaces
	Editor *change.Editor
	Poster *post.Poster
}

// Register makes the stages the flows of their statuses.
func (s *Stages) Register() {
	s.Items.Register(item.Stage{
		Name: "requirements", Statuses: []work.Status{work.Picked, work.Drafting},
		Lane: flow.Agent, Priority: requirementsPriority, Run: s.requirements,
	})
	s.Items.Register(item.Stage{
		Name: "implement", Statuses: []work.Status{work.Implementing},
		Lane: flow.Agent, Priority: implementPriority, Run: s.implement,
	})
}

func (s *Stages) repo(it work.Item) *github.Client { return s.Hub.Repo(it.Repo.ID, it.Repo.Name) }
