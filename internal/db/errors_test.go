package db_test

import (
	"context"
	"testing"
	"time"

	"github.com/atelier-works/factory/internal/db"
	"github.com/atelier-works/factory/internal/db/embedded/pgtest"
)

func TestWaitingTooLongForAConnectionIsAFaultOfTheDatabase(t *testing.T) {
	t.Parallel()
	database := pgtest.Open(t, pgtest.URL(t))
	for range database.Pool.Config().MaxConns {
		held, err := database.Pool.Acquire(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		defer held.Release()
	}
	ctx, cancel := context.WithTimeout(t.Context(), time.Millisecond)
	defer cancel()
	if err := database.Tx(ctx, func(*db.Tx) error { return nil }); !db.Unavailable(err) {
		t.Errorf("%v would cost a step one of its tries", err)
	}
}
