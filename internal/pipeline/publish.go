package pipeline

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/atelier-works/factory/internal/db"
	"github.com/atelier-works/factory/internal/flow"
	"github.com/atelier-works/factory/internal/github"
	"github.com/atelier-works/factory/internal/gitwt"
	"github.com/atelier-works/factory/internal/pipeline/change"
	"github.com/atelier-works/factory/internal/post"
	"github.com/atelier-works/factory/internal/work"
	"github.com/atelier-works/factory/internal/workspace"
)

// maxMoves is how often one run moves its commit onto a newer base.
const maxMoves = 3

// errBaseOutdated means that GitHub refuses a commit because of the CI workflows that it inherits from its base.
// For a token without the Workflows permission, an older version of a workflow counts as a change.
var errBaseOutdated = errors.New("the commit's base has outdated workflows")

// publish pushes a commit and opens its pull request. With mayMove, the error can be errBaseOutdated.
func (s *Stages) publish(r *flow.Run, job change.Job, description work.Description, mayMove bool) (out work.Outcome, err error) {
	it, source, sha := job.Item, job.Source, description.Verdict.SHA
	// Repeating one of these steps would be refused again, so a retry reads the repository anew and may make another commit.
	afresh := flow.Policy{Retry: work.Afresh}
	branch, err := flow.Step(r, job.Prefix+post.BranchStep, s.chooseBranch(it, source.Settings.Branch(it.Number, it.ID), sha), afresh)
	if err != nil {
		return out, err
	}
	if opened, err := flow.Step(r, job.Prefix+"look-for-pr", s.alreadyOpened(it, branch), afresh); err != nil || opened.To != "" {
		return opened, err
	}
	agents, err := s.DB.AgentsThatEdited(r.Context(), it.ID)
	if err != nil {
		return out, err
	}
	description.Credit(agents)
	pull := github.NewPull{
		Title: description.Title, Body: s.Poster.Description(it, description), Head: branch.Name, Base: source.BaseBranch, Draft: source.Settings.Draft,
	}
	// Its result is the commit, or "" if the base is outdated.
	pushed, err := flow.Step(r, job.Prefix+"push", func(ctx context.Context) (string, error) {
		err := s.push(ctx, r, it, sha, pull.Head, "")
		if refusal, ok := errors.AsType[*gitwt.WorkflowError](err); ok && mayMove {
			if outdated, err := s.baseOutdated(ctx, it, pull.Base, refusal); err != nil || outdated {
				return "", err
			}
		}
		return sha, err
	}, afresh)
	if err != nil || pushed == "" {
		return out, cmp.Or(err, errBaseOutdated)
	}
	if pull.Body, err = flow.Commit(r, "description", func(ctx context.Context, tx *db.Tx) (string, error) {
		return pull.Body, tx.SaveDescription(ctx, it.ID, description, pull.Body)
	}); err != nil {
		return out, err
	}
	link, err := s.Poster.PullRequest(r, it, pull)
	return work.Outcome{To: work.PROpen, PRNumber: link.Number, PRURL: link.URL, Message: fmt.Sprintf("#%d: %s", link.Number, pull.Title)}, err
}

// baseOutdated reports whether the item's commit could get past a refusal on the base branch's present head.
func (s *Stages) baseOutdated(ctx context.Context, it work.Item, baseBranch string, refusal *gitwt.WorkflowError) (bool, error) {
	kept, err := s.DB.GetCommit(ctx, it.ID)
	if err != nil {
		return false, err
	}
	mirror, err := s.Spaces.Fetch(ctx, it.Repo)
	if err != nil {
		return false, err
	}
	head, err := mirror.Head(ctx, baseBranch)
	if err != nil || head == kept.BaseSHA {
		return false, err
	}
	own, err := mirror.Changed(ctx, kept.BaseSHA, kept.SHA)
	if err != nil || slices.ContainsFunc(own, func(path string) bool { return strings.HasPrefix(path, ".github/workflows/") }) {
		return false, err
	}
	theirs, err := mirror.Changed(ctx, kept.BaseSHA, head)
	// Where GitHub ran out of time, a newer base leaves it less to compare.
	return refusal.File == "" || slices.Contains(theirs, refusal.File), err
}

// onPresentBase is a step that reads the repository again, and returns the job for its nth move.
func (s *Stages) onPresentBase(r *flow.Run, job change.Job, nth int) (_ change.Job, err error) {
	job.Prefix = fmt.Sprintf("moved-%d-", nth)
	job.Source, err = flow.Step(r, job.Prefix+"source", func(ctx context.Context) (workspace.Source, error) {
		return s.Spaces.SourceFor(ctx, r.Config, job.Item)
	})
	job.Base = job.Source.BaseSHA
	return job, err
}
