package rig

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/atelier-works/factory/internal/db"
	"github.com/atelier-works/factory/internal/testkit"
)

// database keeps its connections, since tests poll and a new one costs far more than a query.
func (w *World) database() *pgxpool.Pool {
	w.poolsMu.Lock()
	defer w.poolsMu.Unlock()
	url := w.Env["FACTORY_DATABASE_URL"]
	if w.pools[url] == nil {
		cfg := Must(pgxpool.ParseConfig(url))
		cfg.ConnConfig.RuntimeParams["search_path"] = db.Schema
		cfg.ShouldPing = func(context.Context, pgxpool.ShouldPingParams) bool { return true } // the server may have restarted
		w.pools[url] = Must(pgxpool.NewWithConfig(w.T.Context(), cfg))
		w.T.Cleanup(w.pools[url].Close)
	}
	return w.pools[url]
}

// SQL runs a statement in the world's database, to age a row or to look behind
// the API, and returns the first column of its rows.
func SQL[T any](w *World, statement string) []T {
	w.T.Helper()
	rows, _ := w.database().Query(w.T.Context(), statement) // CollectRows reports its error
	values, err := pgx.CollectRows(rows, pgx.RowTo[T])
	if err != nil {
		w.T.Fatalf("%s: %v", statement, err)
	}
	return values
}

// Count counts rows, such as "agent_runs WHERE ended_at IS NULL".
func (w *World) Count(rows string) int {
	w.T.Helper()
	return SQL[int](w, "SELECT count(*) FROM "+rows)[0]
}

// AwaitCount waits until there are so many rows.
func (w *World) AwaitCount(rows string, want int) {
	w.T.Helper()
	testkit.Eventually(w.T, fmt.Sprintf("%d of %s", want, rows), func() bool { return w.Count(rows) == want })
}

// SkipSettling lets the half minute pass that follows a write with an unknown outcome.
func (w *World) SkipSettling() {
	w.T.Helper()
	SQL[int](w, `WITH aged AS (
		UPDATE flow_steps SET sent_at = sent_at - interval '30 seconds' WHERE sent_at IS NOT NULL AND result IS NULL RETURNING run_id
	) UPDATE flow_runs SET wake_at = now() WHERE id IN (SELECT run_id FROM aged) AND state = 'open' AND job_id IS NULL`)
}
