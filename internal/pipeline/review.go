package pipeline

import (
	"context"
	"slices"
	"strings"
	"sync"

	"github.com/atelier-works/factory/internal/agent"
	"github.com/atelier-works/factory/internal/flow"
	"github.com/atelier-works/factory/internal/harness"
	"github.com/atelier-works/factory/internal/pipeline/review"
	"github.com/atelier-works/factory/internal/work"
	"github.com/atelier-works/factory/internal/workflow"
)

const partsAtOnce = 3

// review reads a pull request and posts what it finds.
func (s *Stages) review(r *flow.Run, it work.Item) (work.Outcome, error) {
	v := &reviewer{Stages: s, run: r, item: it, usesEarlierReviews: true}
	if err := s.stillOpen(r, it); err != nil {
		return work.Outcome{}, err
	}
	report, err := v.examine()
	if err != nil {
		return work.Outcome{}, err
	}
	posted := report.post()
	link, err := s.Poster.Review(r, it, posted)
	if err != nil {
		return work.Outcome{}, err
	}
	if _, err := flow.StepAndSave(r, "record", v.findThreads(report, link), v.record(report, link)); err != nil {
		return work.Outcome{}, err
	}
	if err := v.answerThreads(report.Earlier); err != nil {
		return work.Outcome{}, err
	}
	return work.Outcome{To: work.Reviewed, Message: posted.Tally() + " " + link.URL}, nil
}

// reviewer is one run's review of one pull request.
type reviewer struct {
	*Stages
	run                *flow.Run
	item               work.Item
	usesEarlierReviews bool // false in a preview

	brief reviewBrief
	plan  review.Plan
	// change computes the diff when it is first needed. That is too large for a step's result.
	change func() (*review.Change, error)
}

type reviewReply struct {
	Summary  string           `json:"summary" jsonschema:"One to three sentences for the person who decides whether to merge."`
	Findings []work.Finding   `json:"findings" jsonschema:"New problems only. Empty for a good change."`
	Threads  []review.Verdict `json:"threads" jsonschema:"One for each earlier finding that asks for a verdict."`
}

// examine is the steps "pull", "split", "read-N" and "report".
func (v *reviewer) examine() (report reviewReport, err error) {
	if v.brief, err = flow.Step(v.run, "pull", v.readBrief); err != nil {
		return report, err
	}
	if err := v.completeBrief(v.run, v.item, "", &v.brief.Talk.Brief); err != nil {
		return report, err
	}
	v.change = sync.OnceValues(v.loadChange)
	if v.plan, err = flow.Step(v.run, "split", v.split); err != nil {
		return report, err
	}
	parts := make([]int, len(v.plan.Parts))
	for i := range parts {
		parts[i] = i
	}
	// Parts beyond those that the budget can reserve for would race for it, and the source has to be read first.
	budget := v.run.Config.Budget
	atOnce := min(max(int(budget.ItemUSD/budget.RunUSD), 1), partsAtOnce)
	replies, err := flow.Parallel(v.run, "read", parts, atOnce, v.read, flow.Unhurried)
	someRead := slices.ContainsFunc(replies, func(reply *reviewReply) bool { return reply != nil })
	if err != nil && (!someRead || !agent.OutOfBudget(err)) {
		return report, err
	}
	return flow.Step(v.run, "report", func(ctx context.Context) (reviewReport, error) { return v.report(ctx, replies) })
}

func (v *reviewer) split(context.Context) (review.Plan, error) {
	change, err := v.change()
	if err != nil {
		return review.Plan{}, err
	}
	return change.Split(), nil
}

func (v *reviewer) hasShell() bool { return v.brief.MayRun && v.Spaces.ReadingShell() }

// read has the agent review one part, in a conversation and a tree of its own.
func (v *reviewer) read(ctx context.Context, step string, part int) (*reviewReply, error) {
	if v.run.Done("report") { // retrying the post must not pay for a part that the report left out
		return nil, nil
	}
	space, err := v.Spaces.Enter(ctx, v.workspace(step))
	if err != nil {
		return nil, err
	}
	defer space.Leave()
	access, prepare := harness.ReadOnly, space.ReadingPlace(v.brief.Scope.Head)
	if v.hasShell() {
		access, prepare = harness.Scratch, space.PlaceAfterSetup(v.brief.Scope.Head)
	}
	text, err := v.prompt(space, part, access == harness.Scratch)
	if err != nil {
		return nil, err
	}
	reply, err := agent.Ask[reviewReply](ctx, v.run, v.Agent, agent.Task{
		Item: v.item, Stage: "review", Name: step, Priority: reviewPriority,
		Tuning: v.Agent.Tuning(v.run, "review", v.brief.Source.Settings, workflow.Step{}),
		Access: access, Prompt: text, Steered: v.brief.Talk.Steered, Prepare: prepare,
	})
	if err != nil {
		return nil, err
	}
	if space.Tree != nil { // an agent's tools speak in absolute paths, and sometimes so does its reply
		for i, finding := range reply.Findings {
			reply.Findings[i].Path = strings.TrimPrefix(finding.Path, space.DirInside()+"/")
		}
	}
	_ = space.Discard() // so that many parts do not fill the disk; what stays goes when the item ends
	return &reply, nil
}
