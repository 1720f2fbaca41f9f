package pause_test

import (
	"errors"
	"testing"
	"time"

	"github.com/atelier-works/factory/internal/flow"
	"github.com/atelier-works/factory/internal/flow/flowtest"
	"github.com/atelier-works/factory/internal/notify"
	"github.com/atelier-works/factory/internal/pause"
)

func TestASecondReportDoesNotShortenAnOutage(t *testing.T) {
	t.Parallel()
	i := flowtest.New(t)
	notifier := notify.New(i.DB, i.Engine, i.Current, i.Log)
	pauses := pause.New(i.DB, i.Engine, notifier)
	i.Check(pauses.Begin(t.Context(), pause.GitHubRateLimit, time.Hour, ""))
	i.Check(pauses.Begin(t.Context(), pause.GitHubRateLimit, time.Minute, ""))
	if wait, ok := errors.AsType[*flow.Wait](pauses.Check(t.Context(), 0, pause.GitHub)); !ok || wait.For < 30*time.Minute {
		t.Errorf("the wait is %+v", wait)
	}
	i.Check(pauses.Check(t.Context(), 0, pause.Agents))
	i.Expect(1, "notices")
}

func TestAnOutageWithNoKnownEndIsMeasuredUntilItEnds(t *testing.T) {
	t.Parallel()
	i := flowtest.New(t)
	pauses := pause.New(i.DB, i.Engine, notify.New(i.DB, i.Engine, i.Current, i.Log))
	i.Check(pauses.Begin(t.Context(), pause.ClaudeDown, time.Minute, ""))
	i.Check(pauses.Begin(t.Context(), pause.GitHubRateLimit, time.Minute, ""))
	i.Exec("UPDATE pauses SET until = now()")
	if rows, err := i.DB.MeasurePauses(t.Context()); err != nil || len(rows) != 1 || rows[0].Scope != string(pause.Agents) {
		t.Errorf("once the time of both is up: %+v, %v", rows, err)
	}
}
