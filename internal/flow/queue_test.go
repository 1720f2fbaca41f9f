package flow_test

import (
	"context"
	"fmt"
	"sync/atomic"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/atelier-works/factory/internal/db"
	"github.com/atelier-works/factory/internal/flow"
	"github.com/atelier-works/factory/internal/flow/flowtest"
	"github.com/atelier-works/factory/internal/testkit"
)

// saboteur counts statements, and strikes once before the one whose turn it is.
type saboteur struct {
	left   atomic.Int32
	struck atomic.Bool
	strike func(*pgx.Conn)
}

func (s *saboteur) TraceQueryStart(ctx context.Context, conn *pgx.Conn, _ pgx.TraceQueryStartData) context.Context {
	if s.left.Add(-1) == 0 {
		s.strike(conn)
		s.struck.Store(true)
	}
	return ctx
}

func (*saboteur) TraceQueryEnd(context.Context, *pgx.Conn, pgx.TraceQueryEndData) {}

func TestEveryLaneWorksAfterADatabaseRestartDuringTheStart(t *testing.T) {
	t.Parallel()
	const statementsOfAStart = 10
	for n := range int32(statementsOfAStart) {
		for _, noticed := range []bool{false, true} {
			t.Run(fmt.Sprintf("statement %d, noticed %v", n+1, noticed), func(t *testing.T) {
				t.Parallel()
				observer := flowtest.New(t)
				s := &saboteur{strike: func(conn *pgx.Conn) {
					observer.Exec("SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity " +
						"WHERE datname = current_database() AND application_name = 'victim'")
					if noticed { // pgx then says "conn closed", which River takes for a shutdown
						_ = conn.Close(t.Context())
					}
				}}
				i := withTracedQueue(t, observer, s)
				lanes := []flow.Lane{flow.Agent, flow.Control, flow.Periodic}
				for _, lane := range lanes {
					define(i, string(lane), lane, func(*flow.Run) error { return nil })
					define(observer, string(lane), lane, nil)
				}
				i.Check(i.Join(t.Context(), ""))
				s.left.Store(n + 1)
				i.Work()
				testkit.Eventually(t, "the fault", s.struck.Load)
				for _, lane := range lanes {
					start(observer, string(lane), string(lane), 0)
				}
				observer.Await(len(lanes), done)
			})
		}
	}
}

// withTracedQueue returns another instance, whose queue and transactions have sessions named "victim".
func withTracedQueue(t *testing.T, first *flowtest.Instance, tracer pgx.QueryTracer) *flowtest.Instance {
	t.Helper()
	cfg := first.DB.Pool.Config()
	cfg.ConnConfig.Tracer, cfg.ConnConfig.RuntimeParams["application_name"] = tracer, "victim"
	pool, err := pgxpool.NewWithConfig(t.Context(), cfg)
	first.Check(err)
	t.Cleanup(pool.Close)
	template, database := *first, *first.DB
	template.DB, database.Pool = &database, pool
	return template.Another()
}

func TestTheQueueOfInheritedWorkClosesAfterIt(t *testing.T) {
	t.Parallel()
	var d diary
	i := flowtest.New(t)
	define(i, "test", flow.Agent, untilInterrupted(&d))
	for _, key := range []string{"first", "second", "third"} {
		start(i, "test", key, 0)
	}
	i.Exec("UPDATE river_job SET state = 'running', attempted_by = '{predecessor}'")
	i.Check(i.Join(t.Context(), "predecessor"))
	i.Work()
	d.await(t, "hang hang")
	if i.ReopenOwnQueue() == nil {
		t.Fatal("the queue closed with work in it")
	}
	for _, key := range []string{"first", "second", "third"} {
		i.Tx(func(ctx context.Context, tx *db.Tx) error { return i.Cancel(ctx, tx, key) })
	}
	testkit.Eventually(t, "the queue to close", func() bool { return i.ReopenOwnQueue() == nil })
}
