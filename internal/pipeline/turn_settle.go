package pipeline

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/atelier-works/factory/internal/agent"
	"github.com/atelier-works/factory/internal/db"
	"github.com/atelier-works/factory/internal/flow"
	"github.com/atelier-works/factory/internal/item"
	"github.com/atelier-works/factory/internal/work"
	"github.com/atelier-works/factory/internal/workflow"
)

// settle is the step that stores how a turn's steps came out, and says what follows.
func (t *turn) settle(all ...performed) (work.Outcome, error) {
	if at := slices.IndexFunc(all, func(p performed) bool { return flow.IsWait(p.err) }); at >= 0 {
		return work.Outcome{}, all[at].err
	}
	for _, p := range all {
		if p.err != nil && !p.handlesError() || p.err == nil && p.move.To != "" {
			return p.move, p.err
		}
	}
	var (
		lines    []string
		stop     *work.Stop
		takeBack bool
	)
	for _, p := range all {
		p.result.Failure = cmp.Or(p.failure(), p.result.Failure)
		if p.result.Failure == "" {
			t.course.Record(p.step, p.result)
		} else {
			p.result.State = workflow.Pending
			if goesOn := t.course.Fail(p.step, p.result, t.r.Config.Implement.MaxRounds); !goesOn {
				stop = cmp.Or(stop, p.stop())
				continue
			}
		}
		result := t.course.Results[p.step.Name]
		lines = append(lines, timelineLine(p.step, result))
		takeBack = takeBack || result.State == workflow.Failed && p.step.Changes()
	}
	if err := t.save("settle", takeBack); err != nil {
		return work.Outcome{}, err
	}
	if stop != nil {
		return work.Outcome{}, stop
	}
	return t.nextTurn(strings.TrimSpace(strings.Join(lines, " "))), nil
}

// handlesError reports whether the step's own options decide what follows its error. A spent
// budget, a closed issue and a person's new word are no failure of the step.
func (p performed) handlesError() bool {
	stop, known := errors.AsType[*work.Stop](p.err)
	if known && stop.Status == work.Cancelled || agent.OutOfBudget(p.err) || errors.Is(p.err, item.ErrUnheard) {
		return false
	}
	return p.step.Retry > 0 || p.step.OnFailure == workflow.Continue || p.step.OnFailure == workflow.Mend
}

func (p performed) failure() string {
	if stop, known := errors.AsType[*work.Stop](p.err); known {
		return stop.Reason.Message
	} else if p.err != nil {
		return work.Sentence(p.err.Error())
	}
	return ""
}

// stop ends the item for a step's failure. A retry starts afresh, since the failure is stored and the step has to be performed anew.
func (p performed) stop() *work.Stop {
	if known, ok := errors.AsType[*work.Stop](p.err); ok {
		return &work.Stop{Status: known.Status, Reason: known.Reason, Retry: work.Afresh}
	}
	message, next := fmt.Sprintf("The step %s did not succeed. %s", p.step.Name, p.result.Failure), "`factory retry {id}` tries the step again."
	switch {
	case p.result.Work.SHA == "":
	case p.step.Kind == workflow.Approve:
		next = "`factory retry {id}` has the agent act on that reason, and then asks again."
	case p.step.Kind == workflow.Run:
		next += " With `--note TEXT`, the agent first changes the work as you say."
	}
	return work.NewStop(work.NeedsHuman, work.Afresh, "workflow_step_failed", message, next)
}

// timelineLine is what the timeline says of a step's turn.
func timelineLine(step workflow.Step, result workflow.Result) string {
	failed := fmt.Sprintf("The step %s did not succeed", step.Name)
	switch {
	case result.State == workflow.Done:
		return fmt.Sprintf("The step %s is done.", step.Name)
	case result.State == workflow.Skipped:
		return fmt.Sprintf("The step %s is skipped. %s", step.Name, result.Summary)
	case result.State == workflow.Failed:
		return failed + ", and the workflow goes on. " + result.Failure
	case result.State == workflow.Mending:
		return failed + ", and goes to the agent to be mended. " + result.Failure
	case result.Failure != "":
		return failed + ", and is tried again. " + result.Failure
	}
	return ""
}

// save is a step that stores the course. takeBack also returns the work to where it was before the turn's step.
func (t *turn) save(name string, takeBack bool) error {
	_, err := flow.Commit(t.r, name, func(ctx context.Context, tx *db.Tx) (bool, error) {
		if takeBack {
			if err := errors.Join(tx.DropCommit(ctx, t.it.ID), tx.RestoreCheckpoint(ctx, t.it.ID)); err != nil {
				return false, err
			}
		}
		return true, item.SaveCourse(ctx, tx, t.it, t.course)
	})
	return err
}

// saveAndGoOn stores the course, and has the next turn follow.
func (t *turn) saveAndGoOn(message string) (work.Outcome, error) {
	return t.nextTurn(message), t.save("settle", false)
}

// nextTurn keeps the item in its status, which starts another run.
func (t *turn) nextTurn(message string) work.Outcome {
	if t.it.Status == work.Picked { // this run has begun drafting
		return work.Outcome{To: work.Drafting, Message: message}
	}
	return work.Outcome{To: t.it.Status, Message: message}
}
