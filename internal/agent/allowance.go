package agent

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/atelier-works/factory/internal/flow"
	"github.com/atelier-works/factory/internal/harness"
	"github.com/atelier-works/factory/internal/notify"
	"github.com/atelier-works/factory/internal/pause"
	"github.com/atelier-works/factory/internal/work"
)

const extraUsage = "claude_extra_usage"

var errOverage = errors.New("the run was stopped, since it had gone into paid extra usage")

// windowToSpare finds, of the windows that are used up to the share pauseAt, the one that resets last.
func windowToSpare(windows []harness.Window, pauseAt float64) (last harness.Window, found bool) {
	for _, window := range windows {
		if pauseAt < 1 && window.Used >= pauseAt && (!found || window.ResetsAt.After(last.ResetsAt)) {
			last, found = window, true
		}
	}
	return last, found
}

// heedAllowance acts on what a run reports of the subscription, and says whether that run may go on.
func (a *Agent) heedAllowance(ctx context.Context, r *flow.Run, allowance harness.Allowance) (goOn bool) {
	ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	var err error
	switch {
	case !a.subscription:
		return true
	case allowance.Overage:
		goOn, err = a.meetOverage(ctx, r, allowance.OverageEnds)
	default:
		goOn, err = true, a.spareAllowance(ctx, r, allowance.Windows)
	}
	if err != nil {
		r.Log.Warn("The state of Claude's allowance was not stored", "error", err)
	}
	return goOn
}

func (a *Agent) spareAllowance(ctx context.Context, r *flow.Run, windows []harness.Window) error {
	if window, found := windowToSpare(windows, a.config().Claude.AllowancePause); found {
		err := a.pauseUntil(ctx, r, pause.ClaudeAllowance, window.ResetsAt, fmt.Sprintf(
			"%.0f%% of it is used. To leave you the rest, as `claude.allowance_pause` asks, agents start again {when}; "+
				"`factory holds` shows how to go on sooner.", 100*window.Used))
		if err != nil {
			return err
		}
	}
	return a.notifier.ClearNow(ctx, extraUsage, "", "Runs are within Claude's allowance again")
}

// meetOverage allows paid extra usage if the config does, or if a person has released the pause for it.
func (a *Agent) meetOverage(ctx context.Context, r *flow.Run, ends time.Time) (allowed bool, err error) {
	if !a.config().Claude.Overage {
		err := a.pauseUntil(ctx, r, pause.ClaudeOverage, ends, "More would be billed as extra usage, so agents stop and go on {when}. "+
			"To pay instead, release this pause (see `factory holds`), or set `claude.overage`.")
		if err != nil || a.pauses.CheckFor(ctx, work.Claude, 0, pause.Agents) != nil {
			return false, err
		}
	}
	return true, a.notifier.RaiseNow(ctx, notify.Notice{
		Code: extraUsage, Title: "Runs are billed as extra usage",
		Message: "The subscription's allowance is used up, and runs go on at a price. The budgets still hold.",
		Next:    "`factory hold` pauses new runs.",
	})
}
