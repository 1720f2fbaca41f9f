package pipeline

import (
	"context"
	"errors"
	"fmt"

	"github.com/atelier-works/factory/internal/db"
	"github.com/atelier-works/factory/internal/flow"
	"github.com/atelier-works/factory/internal/gitwt"
	"github.com/atelier-works/factory/internal/pipeline/change"
	"github.com/atelier-works/factory/internal/post"
	"github.com/atelier-works/factory/internal/prompt"
	"github.com/atelier-works/factory/internal/work"
	"github.com/atelier-works/factory/internal/workspace"
)

// maxRestarts is how often an item starts again because a person moved the branch.
const maxRestarts = 3

const caveatsHeading = "The checks on that commit leave this open:"

// errBranchMoved ends a pass whose commit cannot be pushed.
var errBranchMoved = errors.New("the branch moved")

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
		if err := s.completeBrief(r, it, p.prefix, &p.Brief); err != nil {
			return work.Outcome{}, err
		}
		var out work.Outcome
		switch work.Cause(followUp.Cause) {
		case work.FailedCI:
			out, err = p.repairCI(followUp.HeadSHA)
		case work.Conflict:
			out, err = p.repairConflict()
		case work.Feedback:
			out, err = p.fix(nil)
		default:
			out, err = p.fixAsAsked()
		}
		if !errors.Is(err, errBranchMoved) {
			return out, err
		}
	}
	return work.Outcome{}, work.NewStop(work.NeedsHuman, work.Afresh, "branch_moving",
		fmt.Sprintf("Someone pushed to the branch during each of %d tries, so nothing of factory's was pushed.", maxRestarts+1),
		"When the branch is at rest, run `factory retry {id}`.")
}

// pass is one try at amending a pull request, from one head of its branch.
type pass struct {
	*Stages
	target
	r      *flow.Run
	it     work.Item
	prefix string
}

// job describes a change on top of the head. write makes its prompt.
func (p pass) job(stage string, write func(prompt.Amendment) (string, error)) change.Job {
	job := change.Job{
		Plan: workspace.Plan{Item: p.it, Source: p.Source, Branch: p.Branch, Base: p.Head, Foreign: p.Approved == nil, Attachments: p.Attachments},
		Head: p.Head, Prefix: p.prefix, Stage: stage, Priority: fixPriority, Issue: p.Issue.Number, Steered: p.Steered,
		Prompt: func(space *workspace.Space, round prompt.Round) (string, error) {
			return write(prompt.Amendment{
				Project: p.Source.Project(p.r.Config, p.Changed...), Brief: space.Briefed(p.Brief), Round: round,
				MergeBase: p.MergeBase, Diff: prompt.Text(p.Diff), Subjects: change.SubjectExamples(p.Subjects), Dependency: p.Dependency,
			})
		},
	}
	if !job.Foreign { // factory answers for all of its own pull request
		p.weighAgainst(&job, p.MergeBase)
	}
	return job
}

// weighAgainst compares a job's checks with those of a commit of the base branch,
// and shares that commit's setup where it may.
func (p pass) weighAgainst(job *change.Job, base string) {
	job.Baseline = base
	job.ShareSetupOf(base)
}

// makeAndPush runs the change loop, and pushes its commit if there is one that nobody has to approve first.
func makeAndPush[R change.Reply](p pass, job change.Job) (change.Made[R], error) {
	made, err := change.Make[R](p.r, p.Editor, job)
	switch reply := made.Reply.Basics(); {
	case err != nil || made.Ask != nil:
		return made, err
	case reply.Outcome == agentBlocked:
		return made, declined(made.Agent, work.Blocked, "agent_blocked", reply.Summary)
	case reply.Outcome == requirementsGap:
		return made, declined(made.Agent, work.NeedsHuman, requirementsGap, reply.Summary)
	case made.SHA == "":
		return made, nil
	}
	return made, p.pushOnHead(made.SHA)
}

// pushOnHead is a step that pushes a commit if the branch is still where the pass
// found it, and else returns errBranchMoved.
func (p pass) pushOnHead(sha string) error {
	type result struct {
		Moved   bool   `json:"moved"`
		Refused string `json:"refused"`
	}
	pushed, err := flow.Step(p.r, p.prefix+"push", func(ctx context.Context) (result, error) {
		switch err := p.push(ctx, p.r, p.it, sha, p.Branch, p.Head); {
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
		return errBranchMoved
	case pushed.Refused != "":
		return pushRefused(pushed.Refused)
	}
	return err
}

// pushedMessage is the message of an item that has put a commit on the branch.
func pushedMessage(verdict work.Verdict, what string) string {
	return post.Blocks(fmt.Sprintf("Pushed %.7s. %s", verdict.SHA, what), post.Caveats(caveatsHeading, &verdict))
}

// agentBlocked is the outcome with which the agent says that it cannot do the job.
const agentBlocked = "blocked"

func declined(by work.Agent, to work.Status, code, summary string) error {
	return work.NewStop(to, work.Afresh, code, by.Title()+" pushed nothing: "+summary,
		"Do it by hand, or run `factory retry {id} --note TEXT` and say how to go on.")
}
