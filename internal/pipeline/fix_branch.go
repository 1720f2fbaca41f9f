package pipeline

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/atelier-works/factory/internal/db"
	"github.com/atelier-works/factory/internal/flow"
	"github.com/atelier-works/factory/internal/github"
	"github.com/atelier-works/factory/internal/gitwt"
	"github.com/atelier-works/factory/internal/item"
	"github.com/atelier-works/factory/internal/pipeline/change"
	"github.com/atelier-works/factory/internal/pipeline/workspace"
	"github.com/atelier-works/factory/internal/prompt"
	"github.com/atelier-works/factory/internal/work"
)

const (
	fixPriority = 1
	// maxRestarts is how often an item starts again because a person moved the branch.
	maxRestarts = 3
)

// errBranchMoved ends a pass whose commit cannot be pushed.
var errBranchMoved = errors.New("the branch moved")

// RegisterFixing adds the stage that changes an open pull request.
func (s *Stages) RegisterFixing() {
	s.Items.Register(item.Stage{
		Name: "fix", Statuses: []work.Status{work.Fixing}, Lane: flow.Agent, Priority: fixPriority, Run: s.amend,
	})
}

// amend puts one commit on a pull request's branch: a fix or a repair, as the item's cause says.
func (s *Stages) amend(r *flow.Run, it work.Item) (work.Outcome, error) {
	if err := s.stillOpen(r, it); err != nil {
		return work.Outcome{}, err
	}
	followUp, err := s.DB.GetFollowUp(r.Context(), it.ID) // an item that a label started has none
	if err != nil && !db.Missing(err) {
		return work.Outcome{}, err
	}
	for restarts := range maxRestarts + 1 {
		p := pass{Stages: s, r: r, it: it}
		if restarts > 0 {
			p.prefix = fmt.Sprintf("again-%d-", restarts)
		}
		if p.target, err = flow.Step(r, p.prefix+"target", p.readTarget); err != nil || p.Refusal.To != "" {
			return p.Refusal, err
		}
		var out work.Outcome
		switch work.Cause(followUp.Cause) {
		case work.FailedCI:
			out, err = p.repairCI(followUp.HeadSHA)
		case work.Conflict:
			out, err = p.repairConflict()
		default:
			out, err = p.fix()
		}
		if !errors.Is(err, errBranchMoved) {
			return out, err
		}
	}
	return work.Halt(work.NeedsHuman, "branch_moving",
		fmt.Sprintf("Someone pushed to the branch during each of %d tries, so nothing of factory's was pushed.", maxRestarts+1),
		"When the branch is at rest, run `factory retry {id}`."), nil
}

// pass is one try, from one head of the branch.
type pass struct {
	*Stages
	target
	r      *flow.Run
	it     work.Item
	prefix string
}

// target is the pull request as a pass finds it.
type target struct {
	// Refusal is set if factory cannot push there. It is no failure, so that a retry looks again.
	Refusal work.Outcome `json:"refusal"`

	Source       workspace.Source `json:"source"`
	Author       string           `json:"author"`
	Branch       string           `json:"branch"`
	Head         string           `json:"head"`
	BaseBranch   string           `json:"base_branch"`
	BaseHead     string           `json:"base_head"`
	MergeBase    string           `json:"merge_base"`
	Diff         string           `json:"diff"`
	Subjects     []string         `json:"subjects"`
	Own          bool             `json:"own"`
	Requirements string           `json:"requirements"` // what was approved, for factory's own
}

func (p pass) readTarget(ctx context.Context) (t target, err error) {
	pull, err := p.repo(p.it).Pull(ctx, p.it.Number)
	if err != nil {
		return t, err
	}
	if !pull.Open {
		return target{Refusal: work.Outcome{To: work.Cancelled, Reason: work.Closed}}, nil
	}
	if t.Source, err = p.Spaces.Source(ctx, p.r.Config, p.it.Repo); err != nil {
		return t, err
	}
	if t.Refusal, err = p.refusal(ctx, pull, t.Source); err != nil || t.Refusal.To != "" {
		return t, err
	}
	t.Author, t.Branch, t.BaseBranch = pull.Author.Login, pull.HeadRef, pull.BaseRef
	if err := t.readBranch(ctx, p.Spaces.Git.Mirror(p.it.Repo.ID)); err != nil {
		return t, err
	}
	issue, err := p.DB.IssueBehindPull(ctx, p.it.Repo.ID, p.it.Number)
	if db.Missing(err) {
		return t, nil
	} else if err != nil {
		return t, err
	}
	draft, _, err := p.DB.Draft(ctx, issue.ID, issue.Attempt)
	t.Own, t.Requirements = true, draft.Text()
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
	if t.Subjects, err = mirror.Subjects(ctx, t.Source.DefaultSHA, 12); err != nil {
		return err
	}
	t.Diff, err = mirror.Patch(ctx, t.MergeBase, t.Head, diffBytes)
	return err
}

// refusal finds out, before anything is spent, whether factory cannot push to the branch.
func (p pass) refusal(ctx context.Context, pull github.Pull, source workspace.Source) (work.Outcome, error) {
	switch {
	case pull.Fork:
		return work.Halt(work.Blocked, "fork", "The pull request comes from a fork, and factory neither runs a fork's code nor pushes to one.",
			"Ask its author for the changes, or open it again from a branch of this repository."), nil
	case pull.HeadRef == source.DefaultBranch || pull.HeadRef == source.BaseBranch:
		return work.Halt(work.Blocked, "default_branch", fmt.Sprintf("Its head is %s, and factory never pushes to that branch.", pull.HeadRef),
			"Make the changes in a pull request to that branch."), nil
	case p.it.Retries > 0: // the rules do not show who may bypass them, so a retry tries
		return work.Outcome{}, nil
	}
	rules, err := p.repo(p.it).BranchRules(ctx, pull.HeadRef)
	blocking := slices.DeleteFunc(rules.Blocking, func(rule string) bool { return rule == "creation" })
	switch {
	case err != nil:
		return work.Outcome{}, err
	case len(blocking) > 0:
		return pushRefused(fmt.Sprintf("The rules of %s refuse a direct push: %s.", pull.HeadRef, strings.Join(blocking, ", "))), nil
	case rules.Signatures && p.Editor.SigningKey.Reveal() == "":
		return work.Halt(work.Blocked, "signature_required", fmt.Sprintf("The rules of %s require signed commits.", pull.HeadRef),
			"Set FACTORY_SIGNING_KEY and restart factory, then run `factory retry {id}`."), nil
	}
	return work.Outcome{}, nil
}

func pushRefused(why string) work.Outcome {
	return work.Halt(work.Blocked, "push_refused", why, "Let factory's account push to that branch, then run `factory retry {id}`.")
}

// job is a change on top of the head.
func (p pass) job(stage string, write func(prompt.Amendment) (string, error)) change.Job {
	plan := workspace.Plan{Item: p.it, Source: p.Source, Branch: p.Branch, Base: p.Head, Foreign: !p.Own}
	// An agent wrote the head of factory's own pull request, so a setup that holds secrets must not run it.
	if p.Own && len(p.Source.Settings.SetupSecrets) > 0 {
		plan.Base = p.Source.BaseSHA
	}
	return change.Job{
		Plan: plan, Head: p.Head, Prefix: p.prefix, Stage: stage, Priority: fixPriority,
		Prompt: func(_ *workspace.Space, round prompt.Round) (string, error) {
			return write(prompt.Amendment{
				Project: p.Source.Project(p.r.Config), Round: round,
				Pull:         prompt.Issue{Title: prompt.Text(p.it.Snapshot.Title), Body: prompt.Text(p.it.Snapshot.Body)},
				Requirements: prompt.Text(p.Requirements), MergeBase: p.MergeBase, Diff: prompt.Text(p.Diff),
				Subjects: prompt.Text(strings.Join(p.Subjects, "\n")),
			})
		},
	}
}

// pushOnHead is a step that pushes a commit if the branch is still where the pass
// found it, and else returns errBranchMoved. The outcome is set if its rules refuse.
func (p pass) pushOnHead(sha string) (work.Outcome, error) {
	type result struct {
		Moved   bool   `json:"moved"`
		Refused string `json:"refused"`
	}
	pushed, err := flow.Step(p.r, p.prefix+"push", func(ctx context.Context) (result, error) {
		switch _, err := p.push(p.r, p.it, sha, p.Branch, p.Head)(ctx); {
		case errors.Is(err, gitwt.ErrMoved):
			return result{Moved: true}, nil
		case errors.Is(err, gitwt.ErrRules) || errors.Is(err, gitwt.ErrDefaultBranch):
			return result{Refused: work.Sentence(err.Error())}, nil
		default:
			return result{}, err
		}
	})
	switch {
	case pushed.Moved:
		return work.Outcome{}, errBranchMoved
	case pushed.Refused != "":
		return pushRefused(pushed.Refused), nil
	}
	return work.Outcome{}, err
}

// agentBlocked is the outcome with which Claude says that it cannot do the job.
const agentBlocked = "blocked"

func declined(to work.Status, code, summary string) work.Outcome {
	return work.Halt(to, code, "Claude pushed nothing: "+summary,
		"Do it by hand, or run `factory retry {id} --note TEXT` and say how to go on.")
}
