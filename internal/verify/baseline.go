package verify

import (
	"context"
	"errors"
	"fmt"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/atelier-works/factory/internal/work"
	"github.com/atelier-works/factory/internal/workspace"
)

// rememberedCommits bounds the memory that the names of their tests take.
const rememberedCommits = 32

// Verifier runs checks. It remembers what they said of recent commits, so that items on one base share its run.
type Verifier struct {
	Spaces *workspace.Spaces
	memory *lru.Cache[string, *memo]
}

// memo is the last trial of one commit.
type memo struct {
	turn  chan struct{} // held while the trial is read or made
	trial trial
}

// New returns a Verifier.
func New(spaces *workspace.Spaces) *Verifier {
	memory, _ := lru.New[string, *memo](rememberedCommits) // it fails only for a size below one
	return &Verifier{Spaces: spaces, memory: memory}
}

// Baseline says how setup and the checks fare on a commit before anything is changed.
// A check that fails there and still guards its other tests is CheckFailed.
func (v *Verifier) Baseline(ctx context.Context, plan workspace.Plan, sha string) (work.Verdict, error) {
	began := time.Now()
	verdict, settled, err := v.withoutRunning(ctx, plan, sha)
	if settled && err == nil {
		err = v.Spaces.Prepared(ctx, plan)
	} else if err == nil {
		// The operator may have removed an obstacle since the last item met it.
		var base trial
		base, err = v.known(ctx, plan, sha, func(t trial) bool { return t.ended.After(began) || !hasObstacle(t) })
		verdict = work.Verdict{SHA: sha, LeftOut: base.leftOut, Notes: base.notes}
		for _, outcome := range base.outcomes {
			verdict.Checks = append(verdict.Checks, base.discount(JudgeBase(outcome)))
		}
	}
	if failed, ok := errors.AsType[*workspace.SetupError](err); ok {
		verdict.Setup, verdict.LeftOut, err = failed.Failure(), failed.LeftOut, nil
	}
	verdict.Image = plan.Source.Image
	verdict.Conclude()
	return verdict, err
}

// known returns the last trial of a commit if that will do, and else makes one.
func (v *Verifier) known(ctx context.Context, plan workspace.Plan, sha string, willDo func(trial) bool) (trial, error) {
	recipe, err := v.Spaces.Recipe(ctx, plan)
	if err != nil {
		return trial{}, err
	}
	settings, last := plan.Source.Settings, &memo{turn: make(chan struct{}, 1)}
	key := fmt.Sprintf("%s %s %q %q", recipe, sha, settings.Checks, settings.TestReports)
	if earlier, found, _ := v.memory.PeekOrAdd(key, last); found {
		last = earlier
	}
	select {
	case last.turn <- struct{}{}:
		defer func() { <-last.turn }()
	case <-ctx.Done():
		return trial{}, ctx.Err()
	}
	if last.trial.sha != "" && willDo(last.trial) {
		return last.trial, nil
	}
	made, err := v.try(ctx, plan, attempt{purpose: workspace.BaseCheck, sha: sha})
	if err == nil {
		last.trial = made
	}
	return made, err
}
