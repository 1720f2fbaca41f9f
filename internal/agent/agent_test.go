package agent

import (
	"context"
	"errors"
	"math"
	"slices"
	"testing"
	"testing/synctest"

	"github.com/atelier-works/factory/internal/config"
	"github.com/atelier-works/factory/internal/db"
	"github.com/atelier-works/factory/internal/harness"
)

func TestCapFor(t *testing.T) {
	t.Parallel()
	usual := config.Budget{RunUSD: 10, ItemUSD: 30, DailyUSD: 50}
	for name, c := range map[string]struct {
		budget config.Budget
		spent  db.SpendingRow
		want   float64
		err    error
	}{
		"nothing spent":                      {usual, db.SpendingRow{}, 10, nil},
		"the rest of the item":               {usual, db.SpendingRow{ItemSettled: 26, DaySettled: 26}, 4, nil},
		"the rest of the day":                {usual, db.SpendingRow{DaySettled: 47}, 3, nil},
		"exactly a tenth":                    {usual, db.SpendingRow{DaySettled: 49}, 1, nil},
		"under a tenth of the day":           {usual, db.SpendingRow{DaySettled: 49.01}, 0, errDaySpent},
		"an overshot item":                   {usual, db.SpendingRow{ItemSettled: 31}, 0, errItemSpent},
		"both are spent":                     {usual, db.SpendingRow{ItemSettled: 30, DaySettled: 50}, 0, errItemSpent},
		"reservations leave room":            {usual, db.SpendingRow{DayReserved: 40, ItemReserved: 20}, 10, nil},
		"the day is reserved":                {usual, db.SpendingRow{DaySettled: 1, DayReserved: 40}, 0, errReserved},
		"the item is reserved":               {usual, db.SpendingRow{ItemSettled: 15, ItemReserved: 10}, 0, errReserved},
		"an item's budget far below a run's": {config.Budget{RunUSD: 10, ItemUSD: 0.5, DailyUSD: 50}, db.SpendingRow{}, 0.5, nil},
		"sums that do not add up exactly":    {config.Budget{RunUSD: 0.1, ItemUSD: 1, DailyUSD: 0.3}, db.SpendingRow{DayReserved: 0.2}, 0.1, nil},
	} {
		if got, err := capFor(c.budget, c.spent); math.Abs(got-c.want) > 1e-9 || !errors.Is(err, c.err) {
			t.Errorf("%s: got %v, %v; want %v, %v", name, got, err, c.want, c.err)
		}
	}
}

func TestCostOf(t *testing.T) {
	t.Parallel()
	result := func(outcome harness.Outcome, reported, streamed float64) harness.Result {
		return harness.Result{Outcome: outcome, CostUSD: reported, CostReported: reported > 0, Usage: harness.Usage{EstimatedUSD: streamed}}
	}
	with := func(r harness.Result, guessed float64, repriced bool) harness.Result {
		r.Usage.GuessedUSD, r.Usage.Repriced = guessed, repriced
		return r
	}
	for name, c := range map[string]struct {
		result           harness.Result
		paidBefore, want float64
	}{
		"what Claude did not see counts":   {result(harness.Done, 2, 3), 0, 3},
		"Claude's figure replaces a guess": {with(result(harness.Done, 2, 3), 3, false), 0, 2},
		"a guess hides no priced tokens":   {with(result(harness.Done, 1, 5), 1, false), 0, 4},
		"a killed run pays the guess":      {with(result(harness.Crashed, 0, 3), 3, false), 0, 3},
		"the operator's price wins":        {with(result(harness.Done, 9, 3), 0, true), 0, 3},
		"an absurd figure is bounded":      {result(harness.Done, 1e9, 1), 0, 10},
		"an agent that called no model":    {result(harness.Done, 2, 0), 0, 2},
		"a resumed run pays its increase":  {result(harness.Done, 5, 1), 3, 2},
		"a killed run pays its stream":     {result(harness.Crashed, 0, 1.5), 3, 1.5},
		"a response that was cut off":      {result(harness.Interrupted, 1, 1.25), 0, 1.25},
		"a total that Claude forgot":       {result(harness.Done, 1, 1), 3, 1},
	} {
		if got := costOf(c.result, c.paidBefore); got != c.want {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}

func TestSlotsGoByPriorityThenArrival(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		s, order := &slots{}, make(chan string, 4)
		impatient, giveUp := context.WithCancel(t.Context())
		for _, w := range []struct {
			ctx      context.Context
			name     string
			priority int
		}{{t.Context(), "draft", 4}, {impatient, "gone", 1}, {t.Context(), "first fix", 2}, {t.Context(), "second fix", 2}} {
			go func() {
				if s.acquire(w.ctx, position{priority: w.priority}) == nil {
					order <- w.name
				}
			}()
			synctest.Wait()
		}
		giveUp()
		synctest.Wait()

		var got []string
		for range 3 {
			s.release()
			synctest.Wait()
			if len(order) != 1 {
				t.Fatalf("one free slot let %d through", len(order))
			}
			got = append(got, <-order)
		}
		if want := []string{"first fix", "second fix", "draft"}; !slices.Equal(got, want) {
			t.Errorf("got %v, want %v", got, want)
		}
	})
}

func TestASlotGrantedToOneWhoLeavesIsNotLost(t *testing.T) {
	t.Parallel()
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	s := &slots{free: 1}
	for range 100 {
		if s.acquire(ctx, position{}) == nil {
			s.release()
		}
	}
	if s.free != 1 || len(s.waiters) != 0 {
		t.Errorf("%d free and %d waiting", s.free, len(s.waiters))
	}
}
