package post

import (
	"context"
	"errors"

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
	repo := p.repo(it)
	pull.Title = p.masker.Mask(pull.Title)
	return Once(r, "open-pr", Write[Link]{
		Repo:       repo,
		Still:      whileAtWork(repo, it),
		Idempotent: true, // GitHub refuses a second one, and the next try finds the first
		Look: func(ctx context.Context) (Link, bool, error) {
			opened, found, err := repo.PullByHead(ctx, pull.Head)
			return Link{Number: opened.Number, URL: opened.URL}, found && !opened.CreatedAt.Before(it.TriggeredAt), err
		},
		Send: func(ctx context.Context) (Link, error) {
			opened, err := repo.CreatePull(ctx, pull)
			return Link{Number: opened.Number, URL: opened.URL}, pullRefused(err)
		},
	}, flow.Policy{Tries: 5, Retry: work.Afresh})
}

// pullRefused gives each refusal of a new pull request its remedy. All get
// their tries, since GitHub can be slow to show a push or a pull request.
func pullRefused(err error) error {
	var next string
	switch {
	case errors.Is(err, github.ErrNoBase):
		next = "Create that branch or correct `base_branch`, then run `factory retry {id}`."
	case errors.Is(err, github.ErrNoHead):
		next = "Run `factory retry {id}`, which pushes the branch again."
	case errors.Is(err, github.ErrNoCommits):
		next = "The base branch has the change already, so close the issue if it is done."
	case errors.Is(err, github.ErrPullExists):
		next = "Close that pull request, then run `factory retry {id}`."
	case github.Invalid(err):
		next = "Mend that, then run `factory retry {id}`."
	default:
		return err
	}
	stop := work.NewStop(work.Failed, work.Afresh, "pull_request_refused", work.Sentence(err.Error()), next)
	stop.AfterTries = true
	return stop
}
