package metrics

import (
	"context"

	"github.com/atelier-works/factory/internal/config"
	"github.com/atelier-works/factory/internal/db"
	"github.com/atelier-works/factory/internal/flow"
)

// reading fills the gauges from the database, and stops at the first error.
type reading struct {
	gauges
	db  *db.DB
	err error
}

func rows[Row any](ctx context.Context, r *reading, query func(context.Context) ([]Row, error)) (found []Row) {
	if r.err == nil {
		found, r.err = query(ctx)
	}
	return found
}

func read(ctx context.Context, database *db.DB, cfg *config.Config) (gauges, error) {
	r := &reading{db: database}
	r.totals(ctx, cfg)
	r.backlog(ctx)
	r.lastHour(ctx)
	r.troubles(ctx)
	return r.gauges, r.err
}

func (r *reading) totals(ctx context.Context, cfg *config.Config) {
	var total db.MeasureTotalsRow
	now, err := r.db.Now(ctx)
	if r.err = err; err == nil {
		total, r.err = r.db.MeasureTotals(ctx, cfg.Timezone.Midnight(now, 0))
	}
	r.set("repositories", "Repositories that are served.", float64(total.Repositories))
	r.set("instances", "Instances with a heartbeat.", float64(total.Instances))
	r.set("slots", "Agents that may run at once, on all instances.", float64(total.Slots))
	r.set("slots_busy", "Agents that are running.", float64(total.Busy))
	r.set("approvals_pending", "Requests that wait for a person.", float64(total.Approvals))
	r.set("spend_today_usd", "The cost of the runs that started since midnight.", total.TodayUSD)
	r.set("spend_reserved_usd", "What is set aside for running agents.", total.ReservedUSD)
	r.set("budget_daily_usd", "The setting budget.daily_usd.", float64(cfg.Budget.DailyUSD))
}

func (r *reading) backlog(ctx context.Context) {
	for _, row := range rows(ctx, r, r.db.MeasureActiveItems) {
		r.set("items_active", "Items that have something coming.", float64(row.Count),
			label{"kind", string(row.Kind)}, label{"status", string(row.Status)})
	}
	for _, row := range rows(ctx, r, r.db.MeasureNominations) {
		r.set("labels_unclaimed", "Trigger labels that were seen and are not claimed.", float64(row.Count), label{"state", row.State})
	}
	depths := map[[2]string]int64{}
	for _, row := range rows(ctx, r, r.db.MeasureQueues) {
		depths[[2]string{row.Lane, row.State}] = row.Count
	}
	for _, lane := range []flow.Lane{flow.Agent, flow.Control, flow.Periodic} {
		for _, state := range []string{"queued", "running", "waiting"} {
			r.set("queue_depth", "Open runs of flows.", float64(depths[[2]string{string(lane), state}]),
				label{"lane", string(lane)}, label{"state", state})
		}
	}
}

func (r *reading) lastHour(ctx context.Context) {
	for _, row := range rows(ctx, r, r.db.MeasurePickup) {
		r.spread("pickup_seconds", "From an item's trigger to its first agent, in the last hour.", row.Seconds, label{"kind", string(row.Kind)})
	}
	for _, row := range rows(ctx, r, r.db.MeasureStages) {
		r.spread("stage_seconds", "How long the stages took that finished in the last hour.", row.Seconds, label{"stage", row.Flow})
	}
	for _, row := range rows(ctx, r, r.db.MeasureEndedItems) {
		r.set("items_ended", "Items that ended in the last hour.", float64(row.Count),
			label{"kind", string(row.Kind)}, label{"status", string(row.Status)})
	}
	for _, row := range rows(ctx, r, r.db.MeasureAgentRuns) {
		r.set("agent_runs", "Agent runs that started in the last hour.", float64(row.Count),
			label{"stage", row.Stage}, label{"outcome", row.Outcome})
	}
	for _, row := range rows(ctx, r, r.db.MeasureFailures) {
		r.set("failures", "Distinct failures of flows in the last hour.", float64(row.Count), label{"flow", row.Flow})
	}
}

// spread takes the percentiles in the order in which the queries give them.
func (r *reading) spread(name, help string, seconds []float64, of label) {
	for i, stat := range []string{"p50", "p95", "max"} {
		r.set(name, help, max(seconds[i], 0), of, label{"stat", stat}) // GitHub's clock may be ahead
	}
}

func (r *reading) troubles(ctx context.Context) {
	for _, row := range rows(ctx, r, r.db.MeasureNotices) {
		r.set("notices", "Open notices.", float64(row.Count), label{"code", row.Code})
	}
	for _, row := range rows(ctx, r, r.db.MeasurePauses) {
		r.set("pauses", "Holds, freezes and outages in force.", float64(row.Count), label{"kind", row.Kind}, label{"scope", row.Scope})
	}
	for _, row := range rows(ctx, r, r.db.MeasureSchedules) {
		r.set("schedule_failing", "Whether the schedule's last run failed.", oneIf(row.Failing), label{"schedule", row.Name})
		if row.LastRunAt != nil {
			r.set("schedule_last_run_timestamp_seconds", "When the schedule last finished a run.",
				float64(row.LastRunAt.Unix()), label{"schedule", row.Name})
		}
	}
}
