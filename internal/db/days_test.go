package db_test

import (
	"testing"
	"time"

	"github.com/atelier-works/factory/internal/config"
	"github.com/atelier-works/factory/internal/db/embedded/pgtest"
)

// To PostgreSQL, CET is an hour ahead of UTC all year. In July it is two.
func TestDaysAreTheSameInGoAndSQL(t *testing.T) {
	t.Parallel()
	ctx, address := t.Context(), pgtest.URL(t)
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	noon := time.Date(2026, 7, 2, 10, 0, 0, 0, time.UTC)
	pgtest.NewClock(t, address).Step(time.Until(noon))
	database := pgtest.Open(t, address)
	check(database.Migrate(ctx))
	_, err := database.Pool.Exec(ctx, `
		INSERT INTO agent_runs (flow_run_id, job_id, instance_id, stage, task, session_id, resumed, model, reserved_usd, estimated, cost_usd, started_at, ended_at)
		SELECT 0, 0, '', '', '', '', false, '', 0, false, cost, at::timestamptz, now()
		FROM (VALUES (1, '2026-07-01 23:30+02'), (2, '2026-07-02 00:30+02')) runs (cost, at)`)
	check(err)
	zone, err := config.ParseZone("CET")
	check(err)

	spent, err := database.Spending(ctx, zone, 0)
	check(err)
	if spent.DaySettled != 2 || spent.RestOfDay.Round(time.Hour) != 12*time.Hour {
		t.Errorf("at noon: %+v", spent)
	}
	rows, err := database.CostsOfDays(ctx, zone, noon, 3)
	check(err)
	byName := map[string]float64{}
	for _, row := range rows {
		byName[row.Name] = row.CostUSD
	}
	if byName["2026-07-01"] != 1 || byName["2026-07-02"] != 2 {
		t.Errorf("costs: %v", byName)
	}
}
