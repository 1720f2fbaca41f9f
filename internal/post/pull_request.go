package post

import (
	"context"

	"github.com/atelier-works/factory/internal/flow"
	"github.com/atelier-works/factory/internal/github"
	"github.com/atelier-works/factory/internal/work"
)

// BranchStep names the step that chooses the pull request's branch.
const BranchStep = "branch"

// Branch is the result of BranchStep.
type Branch struct {
	Name  string   `json:"name"`
	Taken []string `json:"taken"` // the names that were tried first
}

// PullRequest is a step that opens the item's pull request. The body is a Description.
func (p *Poster) PullRequest(r *flow.Run, it work.Item, pull github.NewPull) (Link, error) {
	repo := p.hub.Repo(it.Repo.ID, it.Repo.Name)
	pull.Title = p.masker.Mask(pull.Title)
	return Once(r, "open-pr", Write[Link]{
		Repo:       repo,
		Idempotent: true, // GitHub refuses a second one, and the next try finds the first
		Look: func(ctx context.Context) (Link, bool, error) {
			opened, found, err := repo.PullByHead(ctx, pull.Head)
			return Link{Number: opened.Number, URL: opened.URL}, found && !opened.CreatedAt.Before(it.TriggeredAt), err
		},
		Send: func(ctx context.Context) (Link, error) {
			opened, err := repo.CreatePull(ctx, pull)
			return Link{Number: opened.Number, URL: opened.URL}, err
		},
	}, flow.Policy{
		Tries: 5, Retry: work.Afresh,
		Otherwise: work.Reason{Code: "pull_request_refused", Next: "Mend that, then run `factory retry {id}`."},
	})
}
