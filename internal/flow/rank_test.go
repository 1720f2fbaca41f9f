package flow_test

import (
	"context"
	"testing"

	"github.com/atelier-works/factory/internal/db"
	"github.com/atelier-works/factory/internal/flow"
	"github.com/atelier-works/factory/internal/flow/flowtest"
)

func TestRankedRunsGoInOrderAndNeitherKindHoldsUpTheOther(t *testing.T) {
	t.Parallel()
	var blocker, d diary
	i := flowtest.New(t)
	i.Register(flow.Definition{Name: "note", Lane: flow.Agent, Run: func(r *flow.Run) (flow.Ending, error) {
		key, err := flow.Input[string](r)
		d.note(key)
		return nil, err
	}})
	define(i, "block", flow.Agent, untilInterrupted(&blocker))
	queue := func(name, key string, rank int) {
		i.Tx(func(ctx context.Context, tx *db.Tx) error {
			_, err := flow.StartWith(ctx, i.Engine, tx, flow.RunSpec{Flow: name, Key: key, Rank: rank}, key)
			return err
		})
	}
	i.Begin()
	queue("block", "ranked for good", 1) // leaves one worker, so that the order shows
	queue("block", "ranked for now", 1)
	blocker.await(t, "hang hang")
	queue("note", "plain", 0)
	d.await(t, "plain")

	queue("block", "one", 0)
	queue("block", "two", 0)
	blocker.await(t, "hang hang hang hang")
	queue("note", "old-third", 3)
	i.Exec("UPDATE river_job SET scheduled_at = scheduled_at - interval '3 hours' WHERE state = 'available'")
	queue("note", "third", 3)
	queue("note", "promoted", 0)
	queue("note", "first", 1)
	i.Tx(func(ctx context.Context, tx *db.Tx) error { return i.SetRank(ctx, tx, "promoted", 2) })
	i.Tx(func(ctx context.Context, tx *db.Tx) error { return i.Cancel(ctx, tx, "ranked for now") })
	d.await(t, "plain old-third first promoted third")
}
