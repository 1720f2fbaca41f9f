package db_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/atelier-works/factory/internal/db"
	"github.com/atelier-works/factory/internal/db/embedded/pgtest"
	"github.com/atelier-works/factory/internal/secret"
	"github.com/atelier-works/factory/internal/testkit"
	"github.com/atelier-works/factory/internal/work"
)

func brief(t *testing.T) context.Context {
	t.Helper()
	return db.WithDeadline(t.Context(), work.Deadline{Base: 2 * time.Second, Rate: 16 << 10})
}

func TestACallOnASilentConnectionEndsAndTheNextOneWorks(t *testing.T) {
	t.Parallel()
	link := pgtest.NewLink(t, pgtest.URL(t))
	database := pgtest.Open(t, link.URL)
	err := database.Tx(t.Context(), func(tx *db.Tx) error {
		link.Silence()
		_, err := tx.Now(brief(t))
		return err
	})
	if !db.Unavailable(err) {
		t.Errorf("%v would cost a step one of its tries", err)
	}
	if _, err := database.Now(t.Context()); err != nil {
		t.Error(err)
	}
}

func TestAnOverdueStatementIsCancelledOnTheServer(t *testing.T) {
	t.Parallel()
	database := pgtest.Open(t, pgtest.URL(t))
	if _, err := database.Pool.Exec(brief(t), "SELECT pg_sleep(3600)"); !db.Unavailable(err) {
		t.Errorf("it ended with %v", err)
	}
	testkit.Eventually(t, "the statement to end", func() (ended bool) {
		const query = "SELECT NOT EXISTS (SELECT FROM pg_stat_activity WHERE wait_event = 'PgSleep' AND datname = current_database())"
		return database.Pool.QueryRow(t.Context(), query).Scan(&ended) == nil && ended
	})
}

func TestABusyPoolIsAFaultOfTheDatabase(t *testing.T) {
	t.Parallel()
	database := pgtest.Open(t, pgtest.URL(t)+"&pool_max_conns=1")
	held, err := database.Pool.Acquire(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	defer held.Release()
	if _, err := database.Now(db.WithDeadline(t.Context(), work.Deadline{Base: time.Millisecond, Rate: 1})); !db.Unavailable(err) {
		t.Errorf("%v would cost a step one of its tries", err)
	}
}

// Each way takes longer than the deadline's base, and the way there longer than a transaction may be idle.
func TestADeadlineGrowsWithWhatACallCarries(t *testing.T) {
	t.Parallel()
	link := pgtest.NewLink(t, pgtest.URL(t))
	database := pgtest.Open(t, link.URL)
	if err := database.Migrate(t.Context()); err != nil {
		t.Fatal(err)
	}
	large := []byte(strings.Repeat("x", 6<<20))
	link.Slow(1 << 20)
	err := database.Tx(t.Context(), func(tx *db.Tx) error { return tx.SaveConfigSnapshot(brief(t), "large", large) })
	if err != nil {
		t.Fatal(err)
	}
	link.Slow(2 << 20)
	if stored, err := database.GetConfigSnapshot(brief(t), "large"); err != nil || len(stored) != len(large) {
		t.Errorf("read %d bytes, %v", len(stored), err)
	}
}

func TestAPoolerThatSharesSessionsIsRefused(t *testing.T) {
	t.Parallel()
	address := pgtest.URL(t)
	for _, settings := range []string{"pool_mode = transaction", "pool_mode = statement", "pool_mode = transaction\nserver_round_robin = 1"} {
		_, err := db.Open(t.Context(), secret.New(pgtest.PgBouncer(t, address, settings)), "test", new(secret.Masker))
		if !errors.Is(err, db.ErrSharedSessions) || !strings.Contains(fmt.Sprint(err), "pool_mode = session") {
			t.Errorf("%s: %v", settings, err)
		}
	}
}

func TestSettingsHoldThroughAPoolerInSessionMode(t *testing.T) {
	t.Parallel()
	database := pgtest.Open(t, pgtest.PgBouncer(t, pgtest.URL(t), "pool_mode = session"))
	var got string
	err := database.Pool.QueryRow(t.Context(), `SELECT concat_ws(', ', current_setting('search_path'),
		current_setting('application_name'), current_setting('idle_in_transaction_session_timeout'))`).Scan(&got)
	if want := "factory, factory test, 5s"; got != want {
		t.Errorf("got %q, %v, want %q", got, err, want)
	}
}
