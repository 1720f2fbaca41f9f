package pgtest_test

import (
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/atelier-works/factory/internal/db/embedded/pgtest"
)

func execute(t *testing.T, address, statement string) error {
	t.Helper()
	conn, err := pgx.Connect(t.Context(), address)
	if err != nil {
		return err
	}
	defer conn.Close(t.Context())
	_, err = conn.Exec(t.Context(), statement)
	return err
}

func TestEachDatabaseStartsEmpty(t *testing.T) {
	t.Parallel()
	for range 2 {
		if err := execute(t, pgtest.URL(t), "CREATE TABLE notes (body text)"); err != nil {
			t.Fatal(err)
		}
	}
}

func TestOwnServerKeepsItsURLAndDataThroughAnOutage(t *testing.T) {
	t.Parallel()
	server := pgtest.NewServer(t)
	address := server.URL()
	if err := execute(t, address, "CREATE TABLE notes (body text)"); err != nil {
		t.Fatal(err)
	}
	server.Stop()
	if execute(t, address, "SELECT 1") == nil {
		t.Error("a stopped server answered")
	}
	server.Start()
	if err := execute(t, address, "SELECT * FROM notes"); err != nil {
		t.Fatal(err)
	}
}
