package pgtest

import (
	"fmt"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
)

// Clock is the time that one database tells, which a test can set wrong.
type Clock struct {
	tb      testing.TB
	address string
}

// NewClock replaces now() and clock_timestamp() in an empty database, so that its tables' defaults use the new ones.
func NewClock(tb testing.TB, address string) Clock {
	tb.Helper()
	execute(tb, address, "CREATE TABLE public.clock_error AS SELECT interval '0' AS amount")
	for name, volatility := range map[string]string{"now": "STABLE", "clock_timestamp": "VOLATILE"} {
		execute(tb, address, fmt.Sprintf(`ALTER FUNCTION pg_catalog.%[1]s() RENAME TO true_%[1]s;
			CREATE FUNCTION pg_catalog.%[1]s() RETURNS timestamptz LANGUAGE plpgsql %[2]s
			AS 'BEGIN RETURN true_%[1]s() + (SELECT amount FROM public.clock_error); END';`, name, volatility))
	}
	return Clock{tb, address}
}

// Step moves the clock, which then runs on.
func (c Clock) Step(by time.Duration) {
	c.tb.Helper()
	execute(c.tb, c.address, fmt.Sprintf("UPDATE public.clock_error SET amount = amount + interval '%d milliseconds'", by.Milliseconds()))
}

func execute(tb testing.TB, address, statement string) {
	tb.Helper()
	conn, err := pgx.Connect(tb.Context(), address)
	if err != nil {
		tb.Fatal(err)
	}
	defer conn.Close(tb.Context())
	if _, err := conn.Exec(tb.Context(), statement); err != nil {
		tb.Fatalf("%s: %v", statement, err)
	}
}
