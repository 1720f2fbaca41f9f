package agent

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/atelier-works/factory/internal/config"
	"github.com/atelier-works/factory/internal/db"
	"github.com/atelier-works/factory/internal/flow"
	"github.com/atelier-works/factory/internal/harness"
	"github.com/atelier-works/factory/internal/pause"
	"github.com/atelier-works/factory/internal/work"
)

// settled wakes the runs that wait for other runs' reservations.
const settled flow.Topic = "budget"

var (
	errItemSpent = errors.New("the item's budget is spent")
	errDaySpent  = errors.New("the day's budget is spent")
	errReserved  = errors.New("other runs have reserved what is left")
)

const budgetSpent = "budget_spent"

// OutOfBudget reports whether err is the stop for a run that its budget cut short or did not admit.
func OutOfBudget(err error) bool {
	stop, ok := errors.AsType[*work.Stop](err)
	return ok && (stop.Reason.Code == budgetSpent || stop.Reason.Code == string(harness.BudgetCap))
}

// capFor decides how much a run may spend. Only settled spend exhausts a
// budget; reservations merely make a run wait.
func capFor(budget config.Budget, spent db.SpendingRow) (float64, error) {
	const rounding = 1e-9
	// Less than this would be spent without finishing anything.
	least := min(budget.RunUSD, budget.ItemUSD, budget.DailyUSD)/10 - rounding
	item, day := budget.ItemUSD-spent.ItemSettled, budget.DailyUSD-spent.DaySettled
	limit := min(budget.RunUSD, item, day)
	switch {
	case item < least:
		return 0, errItemSpent
	case day < least:
		return 0, errDaySpent
	case min(item-spent.ItemReserved, day-spent.DayReserved) < limit-rounding:
		return 0, errReserved
	}
	return limit, nil
}

// admit returns why a run cannot start now, if there is a reason.
func (a *Agent) admit(ctx context.Context, task Task) error {
	it := task.Item
	if err := a.pauses.CheckServed(ctx, it); err != nil {
		return err
	}
	if err := a.pauses.CheckFor(ctx, task.Agent, it.Repo.ID, pause.Work, pause.Agents); err != nil {
		return err
	}
	if err := a.disk.Check(); err != nil {
		return err
	}
	if err := a.Tend(ctx); err != nil {
		return err
	}
	spent, err := a.db.Spending(ctx, a.config().Timezone, it.BudgetID)
	if err != nil {
		return err
	}
	budget := a.config().Budget
	_, err = capFor(budget, spent)
	switch {
	case errors.Is(err, errItemSpent):
		return work.NewStop(work.NeedsHuman, work.AtStep, budgetSpent,
			fmt.Sprintf("This work has cost $%.2f of its budget of $%.2f.", spent.ItemSettled, budget.ItemUSD),
			"The work so far is kept. `factory retry {id}` grants the budget again.")
	case errors.Is(err, errDaySpent):
		message := fmt.Sprintf("$%.2f of $%.2f is gone. Agents start again at midnight in %s, or when `budget.daily_usd` is raised.",
			spent.DaySettled, budget.DailyUSD, a.config().Timezone)
		if err := a.pauses.Begin(ctx, pause.DailyBudget, spent.RestOfDay, message); err != nil {
			return err
		}
		return &flow.Wait{For: spent.RestOfDay, Topic: pause.Lifted, Reason: "tomorrow's budget"}
	case errors.Is(err, errReserved):
		return &flow.Wait{For: time.Minute, Topic: settled, Reason: "other runs to settle their share of the budget"}
	}
	return nil
}

// account is a run's row in the books, and what it may spend.
type account struct {
	id     int64
	capUSD float64
	// restOfDay says that the cap is all that is left of the day's budget, and less than the run would have had.
	restOfDay bool
}

// reserve opens the run's account, under a lock that all instances share.
func (a *Agent) reserve(ctx context.Context, r *flow.Run, task Task, request harness.Request) (opened account, err error) {
	// Things may have changed during the wait for a slot.
	if err := a.admit(ctx, task); err != nil {
		return opened, err
	}
	it := task.Item
	// Once committed, the account has to be settled, so the reply must not be cut off.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 30*time.Second)
	defer cancel()
	err = r.Tx(ctx, func(tx *db.Tx) error {
		if err := tx.LockBudgets(ctx); err != nil {
			return err
		}
		spent, err := tx.Spending(ctx, a.config().Timezone, it.BudgetID)
		if err != nil {
			return err
		}
		budget := a.config().Budget
		if opened.capUSD, err = capFor(budget, spent); err != nil {
			return &flow.Wait{Reason: "the budget"} // another run came between; admit will say why
		}
		opened.restOfDay = opened.capUSD < min(budget.RunUSD, budget.ItemUSD-spent.ItemSettled)
		opened.id, err = tx.InsertAgentRun(ctx, db.InsertAgentRunParams{
			ItemID: db.ID(it.ID), BudgetID: db.ID(it.BudgetID), RepoID: db.ID(it.Repo.ID),
			FlowRunID: r.ID, JobID: r.JobID, InstanceID: a.engine.InstanceID(),
			Stage: task.Stage, Step: flow.StepName(ctx), Task: task.Name, SessionID: request.SessionID, Resumed: request.Resume,
			Agent: task.Agent, Model: task.Model, ReservedUSD: opened.capUSD, Estimated: a.subscription && task.Agent == work.Claude,
		})
		return err
	})
	if err != nil && opened.id != 0 { // the commit may have gone through all the same
		err = errors.Join(err, a.settle(context.WithoutCancel(ctx), opened.id, harness.Result{Outcome: harness.Interrupted}, 0))
	}
	return opened, err
}

// ConfigChanged lifts the pauses and the notices that the config no longer asks for.
func (a *Agent) ConfigChanged(ctx context.Context) error {
	if err := a.forgetDroppedMCP(ctx); err != nil {
		return err
	}
	if err := a.pauses.AgentsChanged(ctx, a.config().Uses); err != nil {
		return err
	}
	if a.config().Claude.Overage {
		if err := a.pauses.End(ctx, pause.ClaudeOverage); err != nil {
			return err
		}
	}
	spent, err := a.db.Spending(ctx, a.config().Timezone, 0)
	if err != nil {
		return err
	}
	if _, err := capFor(a.config().Budget, spent); errors.Is(err, errDaySpent) {
		return nil
	}
	return a.pauses.End(ctx, pause.DailyBudget)
}
