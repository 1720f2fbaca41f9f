package console

import (
	"testing"

	"github.com/atelier-works/factory/internal/view"
)

func TestSigningInLeadsNowhereElse(t *testing.T) {
	for path, want := range map[string]string{
		"/items?q=a": "/items?q=a", "": "/", "//a.test": "/", `/\a.test`: "/", "/\t/a.test": "/", "https://a.test/": "/",
	} {
		if got := localPath(path); got != want {
			t.Errorf("%q: got %q, want %q", path, got, want)
		}
	}
}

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
