package schedule

import (
	"context"
	"slices"
	"time"

	"github.com/atelier-works/factory/internal/flow"
)

// usual is how long a schedule's tick may take.
func usual(name string) time.Duration {
	if slices.Contains([]string{"poll_issues", "poll_prs", "watch_ci"}, name) {
		return 2 * time.Minute
	}
	return time.Hour
}

// HeldByFaults lists the ticks that have waited out faults for longer than they usually take.
// Each of their tries may be short, but no later tick starts meanwhile.
func (s *Scheduler) HeldByFaults(ctx context.Context) (held []flow.Overrun, err error) {
	rows, err := s.db.SchedulesHeldByFaults(ctx)
	for _, row := range rows {
		if took := row.Now.Sub(row.CreatedAt); took > usual(row.Name) {
			held = append(held, flow.Overrun{Flow: row.Name, Took: took, Usual: usual(row.Name)})
		}
	}
	return held, err
}
