// Package health_test checks that a fault stays as small as its cause, and that a stall is told.
package health_test

import (
	"io"
	"net/http"
	"testing"
	"time"

	"github.com/atelier-works/factory/e2e/rig"
	"github.com/atelier-works/factory/internal/db/embedded/pgtest"
	"github.com/atelier-works/factory/internal/sim/github"
	"github.com/atelier-works/factory/internal/testkit"
	"github.com/atelier-works/factory/internal/work"
)

func TestMain(m *testing.M) { rig.Main(m) }

func get(d *rig.Daemon, path string) (status int, body string) {
	response := rig.Must(http.Get(d.API.URL + path))
	defer response.Body.Close()
	return response.StatusCode, string(rig.Must(io.ReadAll(response.Body)))
}

func awaitReadiness(d *rig.Daemon, want string) {
	d.T.Helper()
	testkit.Eventually(d.T, "/readyz to say "+want, func() bool {
		status, body := get(d, "/readyz")
		return body == want+"\n" && (status == http.StatusOK) == (want == "ok")
	})
}

func TestWorkResumesAfterTheDatabasesConnectionsGoSilent(t *testing.T) {
	t.Parallel()
	address := pgtest.URL(t)
	link := pgtest.NewLink(t, address)
	w := rig.New(t, rig.Options{DatabaseURL: link.URL})
	d := w.Serve()
	w.Env["FACTORY_DATABASE_URL"] = address // the test's own queries take another way

	silenced := w.GitHub.Once(github.RouteRemoveLabel, github.Fault{After: link.Silence})
	issue := w.Label("Greet the reader", "We should say hello.")
	<-silenced
	began := time.Now()
	testkit.Eventually(t, "the draft", func() bool {
		w.SkipSettling()
		return w.Count("work_items WHERE status = 'awaiting_approval'") == 1
	})
	t.Logf("figure: from silent connections to the finished draft: %s", time.Since(began).Round(time.Second))
	awaitReadiness(d, "ok")
	d.Approve(issue.Number)
	d.Await(issue.Number, work.PROpen)
	rig.Equal(t, "items", w.Count("work_items"), 1)
	rig.Equal(t, "steps that spent a try", w.Count("flow_steps WHERE tries > 0"), 0)
}

func TestWaitsKeepTheirLengthWhenTheDatabasesClockGoesBack(t *testing.T) {
	t.Parallel()
	address := pgtest.URL(t)
	clock := pgtest.NewClock(t, address)
	w := rig.New(t, rig.Options{DatabaseURL: address})
	d := w.Serve()
	d.Run("hold", "--for", "2h", "--reason", "Release")
	issue := w.Label("Greet the reader", "We should say hello.")
	const waiting = "flow_runs WHERE wait_topic = 'pause' AND wake_at < now() + interval '10 minutes'"
	w.AwaitCount(waiting, 1)

	for _, restart := range []bool{false, true} {
		if restart {
			d.Kill()
		}
		clock.Step(-9 * time.Hour)
		if restart {
			d.Start()
		}
		w.AwaitRequests(github.RouteListIssues, 3)
		w.AwaitCount("pauses WHERE until BETWEEN now() + interval '110 minutes' AND now() + interval '130 minutes'", 1)
		w.AwaitCount(waiting, 1)
	}
	d.Run("release", "1")
	d.Approve(issue.Number)
	d.Await(issue.Number, work.PROpen)
	rig.Contains(t, "doctor", d.Try("doctor").Stdout, "the server's clock and this host's are 18h")
}

func TestPgBouncerWorksInSessionModeAlone(t *testing.T) {
	t.Parallel()
	address := pgtest.URL(t)
	w := rig.New(t, rig.Options{DatabaseURL: pgtest.PgBouncer(t, address, "pool_mode = transaction")})
	d := w.NewDaemon()
	for _, command := range []string{"serve", "doctor"} {
		result := d.Try(command)
		rig.Equal(t, command+" fails", result.Code != 0, true)
		rig.Contains(t, command, result.Stdout+result.Stderr, "transaction or statement mode", "pool_mode = session")
	}

	w.Env["FACTORY_DATABASE_URL"] = pgtest.PgBouncer(t, address, "pool_mode = session")
	d.Start()
	w.Env["FACTORY_DATABASE_URL"] = address
	issue := w.Label("Greet the reader", "We should say hello.")
	d.Approve(issue.Number)
	d.Await(issue.Number, work.PROpen)
	d.Run("schedules", "run", "backup")
	w.AwaitCount("schedules WHERE name = 'backup' AND last_run_at IS NOT NULL AND last_error = ''", 1)
}
