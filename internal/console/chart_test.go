package console

import (
	"testing"

	"github.com/atelier-works/factory/internal/view"
)

func TestABreakdownKeepsItsTotal(t *testing.T) {
	costs := make([]view.Cost, 10)
	for i := range costs {
		costs[i].CostUSD = 2
	}
	b := breakdownOf("", costs)
	if last := b.Costs[len(b.Costs)-1]; len(b.Costs) != 8 || last.Name != "3 others" || last.CostUSD != 6 || b.Most != 6 {
		t.Errorf("got %+v", b)
	}
}
