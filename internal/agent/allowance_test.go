package agent

import (
	"testing"
	"time"

	"github.com/atelier-works/factory/internal/harness"
)

func TestWindowToSpare(t *testing.T) {
	hours := func(used float64) harness.Window { return harness.Window{Used: used, ResetsAt: time.Unix(5*3600, 0)} }
	week := func(used float64) harness.Window { return harness.Window{Used: used, ResetsAt: time.Unix(7*86400, 0)} }
	for name, c := range map[string]struct {
		hours, week, pauseAt float64
		want                 harness.Window
	}{
		"a warning at 75% of the week":    {0.2, 0.75, 0.9, harness.Window{}},
		"the same, with a lower share":    {0.2, 0.75, 0.7, week(0.75)},
		"only the short window":           {0.9, 0.75, 0.9, hours(0.9)},
		"both, so the one that ends last": {0.99, 0.91, 0.9, week(0.91)},
		"nothing is to be left":           {1, 1, 1, harness.Window{}},
	} {
		got, found := windowToSpare([]harness.Window{hours(c.hours), week(c.week)}, c.pauseAt)
		if got != c.want || found != (c.want != harness.Window{}) {
			t.Errorf("%s: got %+v, %t", name, got, found)
		}
	}
}
