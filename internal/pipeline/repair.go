package pipeline

import (
	"context"

	"github.com/atelier-works/factory/internal/flow"
	"github.com/atelier-works/factory/internal/pipeline/change"
	"github.com/atelier-works/factory/internal/post"
	"github.com/atelier-works/factory/internal/prompt"
	"github.com/atelier-works/factory/internal/work"
)

// repairCI mends what made the checks of a head fail.
func (p pass) repairCI(failedHead string) (work.Outcome, error) {
	if p.Head != failedHead {
		return work.Outcome{To: work.Reviewed, Message: "The branch has moved since CI failed, so nothing was pushed."}, nil
	}
	failures, err := flow.Step(p.r, p.prefix+"logs", p.readFailures)
	if err != nil || len(failures) == 0 {
		return work.Outcome{To: work.Reviewed, Message: "No check fails any more, so nothing was pushed."}, err
	}
	return p.repairFailures(failures)
}

func (p pass) repairFailures(failures []prompt.FailedCheck) (work.Outcome, error) {
	job := p.job("repair", func(a prompt.Amendment) (string, error) {
		return prompt.RepairCI{Amendment: a, Failures: failures}.Render()
	})
	p.guardTests(&job)
	return p.repair(job)
}

// guardTests is for a job whose head is known to fail. Its checks are compared with the
// merge base, so that a failure on the head does not count as an old one.
func (p pass) guardTests(job *change.Job) { job.GuardTests, job.Baseline = true, p.MergeBase }

// conflict is a merge that git cannot finish.
type conflict struct {
	Base  string        `json:"base"`
	Paths []prompt.Text `json:"paths"`
}

// repairConflict merges the base in, since factory never rewrites history.
func (p pass) repairConflict() (work.Outcome, error) {
	found, err := flow.Step(p.r, p.prefix+"conflicts", p.readConflict)
	if err != nil || len(found.Paths) == 0 {
		return work.Outcome{To: work.Reviewed, Message: "The branch merges cleanly, so nothing was pushed."}, err
	}
	job := p.job("repair", func(a prompt.Amendment) (string, error) {
		return prompt.RepairConflict{Amendment: a, Branch: prompt.Text(p.BaseBranch), Base: found.Base, Paths: found.Paths}.Render()
	})
	job.Merge = found.Base
	p.weighAgainst(&job, found.Base)
	return p.repair(job)
}

func (p pass) readConflict(ctx context.Context) (found conflict, err error) {
	if found.Base, err = change.KeptMerge[repairReply](ctx, p.Editor, p.it, p.Head); err != nil {
		return found, err
	}
	if found.Base == "" {
		found.Base = p.BaseHead
	}
	if err := p.Spaces.Ensure(ctx, p.it, p.Head, found.Base); err != nil {
		return found, err
	}
	_, paths, err := p.Spaces.Git.Mirror(p.it.Repo.ID).Merge(ctx, p.Head, found.Base)
	for _, path := range paths {
		found.Paths = append(found.Paths, prompt.Text(path))
	}
	return found, err
}

func (p pass) repair(job change.Job) (work.Outcome, error) {
	made, err := makeAndPush[repairReply](p, job)
	switch {
	case err != nil:
		return work.Outcome{}, err
	case made.Ask != nil:
		return work.Ask(*made.Ask, made.Ask.Summary), nil
	case made.SHA == "":
		return work.Outcome{}, declined(made.Agent, work.NeedsHuman, change.NoChange, made.Reply.Summary)
	}
	trouble, err := p.describe(descriptionUpdate{Summary: made.Reply.Description, Verdict: made.Verdict})
	if p.Dependency {
		trouble = post.Blocks(trouble, work.BotLetsGo)
	}
	return work.Outcome{To: work.RereviewRequested, Message: pushedMessage(made.Verdict, post.Blocks(made.Reply.Summary, trouble))}, err
}

type repairOutcome string

func (repairOutcome) Values() []string { return []string{change.Done, agentBlocked} }

type repairReply struct {
	Outcome        repairOutcome `json:"outcome"`
	Summary        string        `json:"summary" jsonschema:"The cause and what you did about it, or what a person has to do."`
	CommitSubject  string        `json:"commit_subject" jsonschema:"One line in the repository's style."`
	CommitBody     string        `json:"commit_body,omitempty" jsonschema:"Why the change is made, in plain text."`
	Description    string        `json:"description,omitempty" jsonschema:"The summary of the whole pull request. Only if the present one has become untrue or incomplete."`
	KeepsBehaviour bool          `json:"keeps_behaviour,omitempty" jsonschema:"True only if no test could tell the code before from the code after."`
}

func (r repairReply) Basics() change.Basics {
	return change.Basics{
		Outcome: string(r.Outcome), Summary: r.Summary, KeepsBehaviour: r.KeepsBehaviour,
		CommitSubject: r.CommitSubject, CommitBody: r.CommitBody,
	}
}
