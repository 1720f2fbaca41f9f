package pipeline

import (
	"context"
	"errors"
	"strings"

	"github.com/atelier-works/factory/internal/access"
	"github.com/atelier-works/factory/internal/db"
	"github.com/atelier-works/factory/internal/github"
	"github.com/atelier-works/factory/internal/gitwt"
	"github.com/atelier-works/factory/internal/pipeline/review"
	"github.com/atelier-works/factory/internal/post"
	"github.com/atelier-works/factory/internal/prompt"
	"github.com/atelier-works/factory/internal/work"
	"github.com/atelier-works/factory/internal/workspace"
)

// reviewBrief is all that a review reads before the agent starts, apart from the diff.
type reviewBrief struct {
	Source workspace.Source `json:"source"`
	Scope  review.Scope     `json:"scope"`
	Talk   reviewTalk       `json:"talk"`

	Verdict    *work.Verdict `json:"verdict,omitempty"` // nil unless factory made the head
	MayRun     bool          `json:"may_run,omitempty"`
	Dependency bool          `json:"dependency,omitempty"` // it is a listed bot's update

	// These repeat the brief, in the places where release 1 has them.
	Title    prompt.Text      `json:"title"`
	Body     prompt.Text      `json:"body"`
	Approved *prompt.Approved `json:"approved"`
}

// openPull reads the pull request afresh, and cancels the item if it is closed.
func (v *reviewer) openPull(ctx context.Context) (github.Pull, error) {
	pull, err := v.repo(v.item).Pull(ctx, v.item.Number)
	if err == nil && !pull.Open {
		err = &work.Stop{Status: work.Cancelled, Reason: work.Closed}
	}
	return pull, err
}

func (v *reviewer) readBrief(ctx context.Context) (b reviewBrief, err error) {
	pull, err := v.openPull(ctx)
	if err != nil {
		return b, err
	}
	if b.Source, err = v.Spaces.SourceFor(ctx, v.run.Config, v.item); err != nil {
		return b, err
	}
	if b.Scope, err = v.scope(ctx, pull); err != nil {
		return b, err
	}
	if b.Talk, err = v.readTalk(ctx); err != nil {
		return b, err
	}
	if b.Verdict, err = v.DB.VerdictOnHead(ctx, v.item.Repo.ID, v.item.Number, b.Scope.Head); err != nil && !db.Missing(err) {
		return b, err
	}
	b.Title, b.Body, b.Approved = b.Talk.Pull.Title, b.Talk.Pull.Body, b.Talk.Approved
	b.Dependency = b.Approved == nil && access.IsDependencyUpdate(v.run.Config, pull)
	b.MayRun = mayRun(v.item, pull, b.Approved != nil || b.Dependency && v.usesEarlierReviews)
	return b, nil
}

func (v *reviewer) scope(ctx context.Context, pull github.Pull) (scope review.Scope, err error) {
	if err := v.Spaces.Ensure(ctx, v.item, pull.HeadSHA); err != nil {
		return scope, err
	}
	mirror := v.Spaces.Git.Mirror(v.item.Repo.ID)
	target, err := mirror.Head(ctx, pull.BaseRef)
	if err != nil {
		return scope, err
	}
	scope.Head = pull.HeadSHA
	scope.Base, err = mirror.MergeBase(ctx, target, scope.Head)
	if errors.Is(err, gitwt.ErrUnrelated) {
		return scope, work.NewStop(work.Blocked, work.AtStep, "unrelated_history", "The pull request shares no history with "+pull.BaseRef+".",
			"Rebase it, then run `factory retry {id}`.")
	}
	if err != nil || !v.usesEarlierReviews {
		return scope, err
	}
	last, err := v.DB.LatestReview(ctx, v.item.Repo.ID, v.item.Number)
	if db.Missing(err) {
		return scope, nil
	} else if err != nil {
		return scope, err
	}
	return scope.Narrow(ctx, mirror, review.Scope{Base: last.BaseSHA, Head: last.HeadSHA}, last.Unread)
}

func (v *reviewer) loadChange() (*review.Change, error) {
	ctx := v.run.Context()
	// The head brings the scope's other commits, which are its ancestors.
	if err := v.Spaces.Ensure(ctx, v.item, v.brief.Scope.Head); err != nil {
		return nil, err
	}
	change, err := review.Load(ctx, v.Spaces.Git.Mirror(v.item.Repo.ID), v.brief.Scope)
	if errors.Is(err, gitwt.ErrTooLarge) {
		return nil, work.NewStop(work.Blocked, work.AtStep, "diff_too_large", "The pull request's diff is too large to compute.",
			"Split the pull request, and label the smaller ones.")
	}
	return change, err
}

func (v *reviewer) prompt(space *workspace.Space, part int, shell bool) (string, error) {
	change, err := v.change()
	if err != nil {
		return "", err
	}
	b := v.brief
	input := prompt.Review{
		Project: b.Source.Project(v.run.Config, v.plan.Touched(part)...), Brief: space.Briefed(b.Talk.Brief), Shell: shell,
		Part: part + 1, Parts: len(v.plan.Parts), Later: b.Scope.Since != "", Base: b.Scope.Base,
		Files: prompt.Text(change.Overview()), Skipped: prompt.Text(strings.Join(v.plan.Skipped, "\n")),
		Diff: prompt.Text(change.Text(v.plan.Parts[part])), Threads: b.Talk.threadsFor(v.plan, part),
	}
	input.Dependency = b.Dependency
	if b.Dependency && part == 0 {
		input.Lockfiles = prompt.Text(change.Lockfiles())
	}
	if b.Verdict != nil {
		input.Verdict = prompt.Text(post.Blocks(post.Checks(*b.Verdict), b.Verdict.Proof.Sentence()))
	}
	if part == 0 { // it also judges the change as a whole
		input.Weakened = prompt.Text(strings.Join(change.Weakenings(), "\n"))
	}
	return input.Render()
}
