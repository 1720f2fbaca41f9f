package pipeline

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/atelier-works/factory/internal/access"
	"github.com/atelier-works/factory/internal/github"
	"github.com/atelier-works/factory/internal/gitwt"
	"github.com/atelier-works/factory/internal/prompt"
	"github.com/atelier-works/factory/internal/work"
	"github.com/atelier-works/factory/internal/workspace"
)

// target is the pull request as a pass finds it.
type target struct {
	// Refusal is set only in results that release 1 stored, where the step now returns a Stop.
	Refusal work.Outcome `json:"refusal"`

	Source     workspace.Source `json:"source"`
	Author     string           `json:"author"`
	Branch     string           `json:"branch"`
	Head       string           `json:"head"`
	BaseBranch string           `json:"base_branch"`
	BaseHead   string           `json:"base_head"`
	MergeBase  string           `json:"merge_base"`
	Diff       string           `json:"diff"`
	Changed    []string         `json:"changed,omitempty"` // the paths in Diff, which may be cut
	Subjects   []string         `json:"subjects"`
	Dependency bool             `json:"dependency,omitempty"` // it is a listed bot's update
	prompt.Brief
}

func (p pass) readTarget(ctx context.Context) (t target, err error) {
	pull, err := p.repo(p.it).Pull(ctx, p.it.Number)
	if err != nil {
		return t, err
	}
	if !pull.Open {
		return t, &work.Stop{Status: work.Cancelled, Reason: work.Closed, Retry: work.Afresh}
	}
	if t.Source, err = p.Spaces.SourceFor(ctx, p.r.Config, p.it); err != nil {
		return t, err
	}
	if err := p.checkPushable(ctx, pull, t.Source); err != nil {
		return t, err
	}
	t.Author, t.Branch, t.BaseBranch = pull.Author.Login, pull.HeadRef, pull.BaseRef
	t.Dependency = access.IsDependencyUpdate(p.r.Config, pull)
	if err := t.readBranch(ctx, p.Spaces.Git.Mirror(p.it.Repo.ID)); err != nil {
		return t, err
	}
	t.Brief, _, err = p.reader(p.r, p.it).Gather(ctx, p.it)
	return t, err
}

// readBranch asks git, because GitHub's API can lag behind a push.
func (t *target) readBranch(ctx context.Context, mirror *gitwt.Mirror) (err error) {
	const diffBytes = 60000
	if t.Head, err = mirror.Head(ctx, t.Branch); err != nil {
		return err
	}
	if t.BaseHead, err = mirror.Head(ctx, t.BaseBranch); err != nil {
		return err
	}
	if t.MergeBase, err = mirror.MergeBase(ctx, t.BaseHead, t.Head); err != nil {
		return err
	}
	if t.Subjects, err = mirror.Subjects(ctx, t.Source.DefaultSHA, exampleSubjects); err != nil {
		return err
	}
	if t.Changed, err = mirror.Changed(ctx, t.MergeBase, t.Head); err != nil {
		return err
	}
	t.Diff, err = mirror.Patch(ctx, t.MergeBase, t.Head, diffBytes)
	return err
}

// checkPushable stops the item, before anything is spent, if factory cannot push to the branch.
func (p pass) checkPushable(ctx context.Context, pull github.Pull, source workspace.Source) error {
	switch {
	case pull.Fork:
		return work.NewStop(work.Blocked, work.Afresh, "fork",
			"The pull request comes from a fork, and factory neither runs a fork's code nor pushes to one.",
			"Ask its author for the changes, or open it again from a branch of this repository.")
	case pull.HeadRef == source.DefaultBranch || pull.HeadRef == source.BaseBranch:
		return work.NewStop(work.Blocked, work.Afresh, "default_branch",
			fmt.Sprintf("Its head is %s, and factory never pushes to that branch.", pull.HeadRef),
			"Make the changes in a pull request to that branch.")
	case p.it.Retries > 0: // the rules do not show who may bypass them, so a retry tries
		return nil
	}
	rules, err := p.repo(p.it).BranchRules(ctx, pull.HeadRef)
	blocking := slices.DeleteFunc(rules.Blocking, func(rule string) bool { return rule == "creation" })
	switch {
	case err != nil:
		return err
	case len(blocking) > 0:
		return pushRefused(fmt.Sprintf("The rules of %s refuse a direct push: %s.", pull.HeadRef, strings.Join(blocking, ", ")))
	case rules.Signatures && p.Editor.SigningKey.IsZero():
		return work.NewStop(work.Blocked, work.Afresh, "signature_required", fmt.Sprintf("The rules of %s require signed commits.", pull.HeadRef),
			"Set FACTORY_SIGNING_KEY and restart factory, then run `factory retry {id}`.")
	}
	return p.checkCommitEmail(ctx, p.it, rules, work.Blocked)
}

func pushRefused(why string) error {
	return work.NewStop(work.Blocked, work.Afresh, "push_refused", why, "Let factory's account push to that branch, then run `factory retry {id}`.")
}
