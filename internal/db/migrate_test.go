package db_test

import (
	"context"
	"strings"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/atelier-works/factory/internal/db"
	"github.com/atelier-works/factory/internal/db/embedded/pgtest"
)

func TestInstancesMayMigrateAtOnce(t *testing.T) {
	t.Parallel()
	url := pgtest.URL(t)
	var group errgroup.Group
	for range 4 {
		database := pgtest.Open(t, url)
		group.Go(func() error {
			if err := database.Migrate(t.Context()); err != nil {
				return err
			}
			_, err := database.RunsDueOrBusy(t.Context())
			return err
		})
	}
	if err := group.Wait(); err != nil {
		t.Error(err)
	}
}

func TestANewerSchemaIsRefused(t *testing.T) {
	t.Parallel()
	database := pgtest.Open(t, pgtest.URL(t))
	if err := database.Migrate(t.Context()); err != nil {
		t.Fatal(err)
	}
	if _, err := database.Pool.Exec(t.Context(), "INSERT INTO goose_db_version (version_id, is_applied) VALUES (9999, true)"); err != nil {
		t.Fatal(err)
	}
	err := database.Migrate(t.Context())
	if err == nil || !strings.Contains(err.Error(), "version 9999") || !strings.Contains(err.Error(), "upgrade factory") {
		t.Errorf("got %v", err)
	}
}

func TestAnOutageIsToldFromAMistake(t *testing.T) {
	t.Parallel()
	server := pgtest.NewServer(t)
	database := pgtest.Open(t, server.URL())
	if _, err := database.Pool.Exec(t.Context(), "SELECT nonsense"); err == nil || db.Unavailable(err) {
		t.Errorf("a bad query gave %v, which counts as an outage", err)
	}
	brief, cancel := context.WithTimeout(t.Context(), 2*time.Second)
	defer cancel()
	if _, err := database.Pool.Exec(brief, "SELECT pg_sleep(60)"); !db.Unavailable(err) {
		t.Errorf("a server that is too slow gave %v", err)
	}
	if _, err := database.Now(t.Context()); err != nil {
		t.Fatal(err)
	}
	server.Stop()
	for _, when := range []string{"on the old connection", "on a new one"} {
		if _, err := database.Now(t.Context()); !db.Unavailable(err) {
			t.Errorf("%s, a stopped server gave %v", when, err)
		}
	}
	server.Start()
	if _, err := database.Now(t.Context()); err != nil {
		t.Error(err)
	}
}
