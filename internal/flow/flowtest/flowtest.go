// Package flowtest gives tests engines on a real database. Only tests import it.
package flowtest

import (
	"context"
	"crypto/rand"
	"fmt"
	"log/slog"
	"strings"
	"sync"
	"testing"

	"github.com/atelier-works/factory/internal/config"
	"github.com/atelier-works/factory/internal/db"
	"github.com/atelier-works/factory/internal/db/embedded/pgtest"
	"github.com/atelier-works/factory/internal/flow"
	"github.com/atelier-works/factory/internal/testkit"
)

// Instance is an engine with one slot, and so two workers in the agent lane.
type Instance struct {
	*flow.Engine
	DB     *db.DB
	Config *config.Config
	Log    *slog.Logger

	tb testing.TB
}

// New returns an instance on a new database. It works on nothing until Begin.
func New(tb testing.TB) *Instance {
	tb.Helper()
	return (&Instance{DB: pgtest.Migrated(tb), tb: tb}).Another()
}

// Another returns a further instance on the same database.
func (i *Instance) Another() *Instance {
	i.tb.Helper()
	other := &Instance{DB: i.DB, Config: config.Default(), Log: slog.New(slog.DiscardHandler), tb: i.tb}
	engine, err := flow.New(i.DB, flow.Instance{ID: strings.ToLower(rand.Text()), Slots: 1}, other.Current, other.Log)
	i.Check(err)
	other.Engine = engine
	return other
}

// Current is the instance's config.
func (i *Instance) Current() *config.Config { return i.Config }

// Begin works on flows until stop is called or the test ends.
func (i *Instance) Begin() (stop func()) {
	i.tb.Helper()
	i.Check(i.Join(i.tb.Context(), ""))
	return i.Work()
}

// Work is Begin for an instance that has joined.
func (i *Instance) Work() (stop func()) {
	ctx, cancel := context.WithCancel(i.tb.Context())
	served := make(chan error)
	go func() { served <- i.Serve(ctx) }()
	stop = sync.OnceFunc(func() {
		cancel()
		if err := <-served; err != nil {
			i.tb.Error(err)
		}
	})
	i.tb.Cleanup(stop)
	return stop
}

// Check fails the test on an error.
func (i *Instance) Check(err error) {
	i.tb.Helper()
	if err != nil {
		i.tb.Fatal(err)
	}
}

// Tx commits what fn does.
func (i *Instance) Tx(fn func(context.Context, *db.Tx) error) {
	i.tb.Helper()
	ctx := i.tb.Context()
	i.Check(i.DB.Tx(ctx, func(tx *db.Tx) error { return fn(ctx, tx) }))
}

// Exec runs a statement.
func (i *Instance) Exec(statement string) {
	i.tb.Helper()
	_, err := i.DB.Pool.Exec(i.tb.Context(), statement)
	i.Check(err)
}

// Count counts rows, given what follows FROM.
func (i *Instance) Count(rows string) (n int) {
	i.tb.Helper()
	i.Check(i.DB.Pool.QueryRow(i.tb.Context(), "SELECT count(*) FROM "+rows).Scan(&n))
	return n
}

// Expect fails the test unless there are so many rows now.
func (i *Instance) Expect(want int, rows string) {
	i.tb.Helper()
	if got := i.Count(rows); got != want {
		i.tb.Errorf("%s: got %d rows, want %d", rows, got, want)
	}
}

// Await waits until there are so many rows.
func (i *Instance) Await(want int, rows string) {
	i.tb.Helper()
	testkit.Eventually(i.tb, fmt.Sprintf("%d of %s", want, rows), func() bool { return i.Count(rows) == want })
}
