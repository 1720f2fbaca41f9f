package console

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/atelier-works/factory/internal/view"
)

// chart is the cost of each day against the budget. Positions are in percent, from the top left.
type chart struct {
	Bars        []bar
	BudgetY     float64
	First, Last time.Time
	// The days on which something was spent, newest first.
	Recent, Earlier []bar
}

type bar struct {
	Day                 time.Time
	CostUSD             float64
	X, Y, Width, Height float64
	Over                bool
}

func chartOf(costs view.Costs) chart {
	const headroom = 1.12 // for the budget's label
	const recent = 7
	spent, top := map[string]float64{}, costs.Budget.DailyUSD
	for _, day := range costs.ByDay {
		spent[day.Name], top = day.CostUSD, max(top, day.CostUSD)
	}
	scale, slot := 100/cmp.Or(top*headroom, 1), 100/float64(costs.Days)
	c := chart{BudgetY: 100 - costs.Budget.DailyUSD*scale, First: costs.Since, Last: costs.Since.AddDate(0, 0, costs.Days-1)}
	for i := range costs.Days {
		day := costs.Since.AddDate(0, 0, i)
		cost := spent[day.Format(time.DateOnly)]
		c.Bars = append(c.Bars, bar{
			Day: day, CostUSD: cost, Over: cost > costs.Budget.DailyUSD,
			X: (float64(i) + 0.15) * slot, Width: 0.7 * slot, Y: 100 - cost*scale, Height: cost * scale,
		})
	}
	days := slices.DeleteFunc(slices.Clone(c.Bars), func(b bar) bool { return b.CostUSD == 0 })
	slices.Reverse(days)
	c.Recent, c.Earlier = days[:min(len(days), recent)], days[min(len(days), recent):]
	return c
}

// breakdown is the largest few of a list of costs, and the sum of the rest.
type breakdown struct {
	Title string
	Costs []view.Cost
	Most  float64
}

func breakdownOf(title string, costs []view.Cost) breakdown {
	const named = 7
	b := breakdown{Title: title}
	for i, cost := range costs {
		if i <= named {
			b.Costs = append(b.Costs, cost)
		} else {
			b.Costs[named].Name = fmt.Sprintf("%d others", i-named+1)
			b.Costs[named].CostUSD += cost.CostUSD
		}
		b.Most = max(b.Most, b.Costs[len(b.Costs)-1].CostUSD)
	}
	return b
}
