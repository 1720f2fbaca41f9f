// Package change is the one loop by which any stage changes code: the agent edits,
// the daemon commits and inspects, the checks run, and what fails goes back to the agent.
package change

import (
	"cmp"
	"context"
	"fmt"

	"github.com/atelier-works/factory/internal/agent"
	"github.com/atelier-works/factory/internal/db"
	"github.com/atelier-works/factory/internal/flow"
	"github.com/atelier-works/factory/internal/gitwt"
	"github.com/atelier-works/factory/internal/prompt"
	"github.com/atelier-works/factory/internal/secret"
	"github.com/atelier-works/factory/internal/verify"
	"github.com/atelier-works/factory/internal/work"
	"github.com/atelier-works/factory/internal/workflow"
	"github.com/atelier-works/factory/internal/workspace"
)

// Editor is what the loop works with.
type Editor struct {
	DB         *db.DB
	Agent      *agent.Agent
	Spaces     *workspace.Spaces
	Verifier   *verify.Verifier
	Masker     *secret.Masker
	SigningKey secret.Value
}

// Job is one change to make.
type Job struct {
	workspace.Plan
	Stage    string
	Priority int
	Prompt   func(*workspace.Space, prompt.Round) (string, error)
	// Steered is the id of the newest steering message in the prompt's brief.
	Steered int64
	// Issue is the number of the issue that the commit is for, or 0.
	Issue int
	// Prefix starts the names of the steps, so that one run can hold several loops.
	Prefix string

	// Step is the workflow's step that the change is for, if there is one.
	Step workflow.Step

	// Turn names a workflow's step that has to work on the commit, even if the kept commit already passes.
	Turn string
	// Adds says that the reply describes only this turn. An earlier reply, the lead, describes the whole commit.
	Adds bool
	// Unpublished leaves a person's approval of the commit to the step that pushes it.
	Unpublished bool

	// Head is the head of the branch that the commit goes on. Work that was kept on
	// another head is dropped. If it is empty, the commit starts a branch from Plan.Base.
	Head string
	// Merge is a commit to merge into Head. The agent may then edit only what is in conflict.
	Merge string
	// Baseline is where a check may fail without counting against the change.
	// It defaults to the commit's parent.
	Baseline string
	// GuardTests has a person approve a change that deletes or skips a test, or silences a linter.
	GuardTests bool
}

func (j Job) parent() string { return cmp.Or(j.Head, j.Base) }

func (j Job) baseline() string { return cmp.Or(j.Baseline, j.parent()) }

// shownFrom is what the change is compared with: for a merge, the base that it takes in.
func (j Job) shownFrom() string { return cmp.Or(j.Merge, j.parent()) }

func (j Job) step(format string, number int) string { return j.Prefix + fmt.Sprintf(format, number) }

// The outcomes that every stage's reply may have. Any other ends the loop.
const (
	Done     = "done"
	NoChange = "no_change"
)

// Reply is what the agent answers after editing.
type Reply interface {
	Basics() Basics
}

// Basics are the fields that the loop needs of a reply.
type Basics struct {
	Outcome, Summary, CommitSubject, CommitBody string
	KeepsBehaviour                              bool
}

// Made is how the loop ended.
type Made[R Reply] struct {
	// Ask is set if a person has to approve the commit first.
	Ask   *work.Request
	Reply R
	// Agent is the one that replied.
	Agent work.Agent
	// Lead is the reply that describes the commit, if Reply only adds to it.
	Lead *R
	// Work is the commit to push. It is zero if the agent declined or changed nothing.
	workflow.Work
	Verdict work.Verdict
	// Steered says that a maintainer told the agent something that the brief does not hold.
	Steered bool
}

// Make runs the loop, going on from the work that the item has kept.
func Make[R Reply](r *flow.Run, e *Editor, job Job) (Made[R], error) {
	l, kept, err := resumeLoop[R](r, e, job)
	if err != nil {
		return Made[R]{}, err
	}
	if kept.finished(job.Item) && (job.Turn == "" || job.Turn == kept.Turn) {
		if err := l.storeOldVerdict(kept.progress); err != nil {
			return Made[R]{}, err
		}
		return l.conclude(kept.progress, kept.Decision == work.RequestApproved)
	}
	return l.rounds(kept.progress)
}

// resumeLoop is the step that reads the kept work.
func resumeLoop[R Reply](r *flow.Run, e *Editor, job Job) (*loop[R], keptWork[R], error) {
	kept, err := flow.Step(r, job.Prefix+"kept-work", func(ctx context.Context) (keptWork[R], error) { return resume[R](ctx, e, job) })
	if kept.SHA != "" && job.Head == "" {
		job.Base = kept.Base
	}
	kept.progress = kept.handedTo(job)
	return newLoop[R](r, e, job), kept, err
}

type loop[R Reply] struct {
	*Editor
	r   *flow.Run
	job Job
}

func newLoop[R Reply](r *flow.Run, e *Editor, job Job) *loop[R] {
	job.Record = func(ctx context.Context, outcome workspace.Outcome) error {
		return r.Tx(ctx, func(tx *db.Tx) error { return outcome.Save(ctx, tx.Queries, job.Item.ID) })
	}
	return &loop[R]{Editor: e, r: r, job: job}
}

func (l *loop[R]) mirror() *gitwt.Mirror { return l.Spaces.Git.Mirror(l.job.Item.Repo.ID) }

// rounds edits and checks until a commit passes, or the rounds are used up.
func (l *loop[R]) rounds(last progress[R]) (Made[R], error) {
	for round, counted := 1, 0; ; round++ {
		now, err := l.edit(round, last)
		if err != nil || now.SHA == "" {
			return Made[R]{Reply: now.Reply, Agent: now.Agent, Steered: now.Steered > l.job.Steered}, err
		}
		if now.Feedback == "" {
			if now, err = l.check(round, now); err != nil {
				return Made[R]{}, err
			}
		}
		if now.Passed {
			return l.conclude(now, false)
		}
		if counted, err = countRound(counted, l.r.Config.Implement.MaxRounds, l.job.Item.Retries, last, now); err != nil {
			return Made[R]{}, err
		}
		last = now
	}
}

// countRound counts a round whose commit goes back to the agent, and stops the item if another is not worth its cost.
func countRound[R Reply](counted, maxRounds, retries int, last, now progress[R]) (int, error) {
	if len(now.Doubts) > 0 { // a doubt goes back only once, so it uses up no round
		return counted, nil
	}
	if now.Retries == retries { // a retry grants fresh rounds
		counted++
	}
	switch {
	case counted > 1 && now.Tree == last.Tree:
		return counted, gaveUp(now, "no_progress", "Two rounds in a row gave the same change.")
	case counted >= maxRounds:
		return counted, gaveUp(now, "rounds_exhausted", "The change was not right after "+work.Count(counted, "round", "rounds")+".")
	}
	return counted, nil
}

func gaveUp[R Reply](p progress[R], code, why string) error {
	next := "The work is kept: `factory diff {id}` shows it. `factory retry {id} --note TEXT` gives the agent more rounds."
	if p.Faulty {
		next = "A change like that is never stored. `factory retry {id} --note TEXT` gives the agent more rounds."
	}
	if excess := p.excess(); excess != nil {
		next = excess.Reason("It").Next + " " + next
	}
	return work.NewStop(work.NeedsHuman, work.Afresh, code, why+" "+work.Shorten(p.trouble(), 1500), next)
}

// conclude hands over a commit that has passed, once a person has approved what needs it.
func (l *loop[R]) conclude(p progress[R], approved bool) (Made[R], error) {
	made := Made[R]{
		Reply: p.Reply, Agent: p.Agent, Lead: p.Lead,
		Work: workflow.Work{SHA: p.SHA, Tree: p.Tree}, Verdict: p.verdict(), Steered: p.Steered > l.job.Steered,
	}
	if len(p.Asks) == 0 || approved || l.job.Unpublished {
		return made, nil
	}
	request, err := flow.Step(l.r, l.job.Prefix+"change-request", func(ctx context.Context) (work.Request, error) { return l.request(ctx, p) })
	made.Ask = &request
	return made, err
}
