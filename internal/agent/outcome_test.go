package agent

import (
	"errors"
	"log/slog"
	"strings"
	"testing"

	"github.com/atelier-works/factory/internal/flow"
	"github.com/atelier-works/factory/internal/flow/flowtest"
	"github.com/atelier-works/factory/internal/harness"
	"github.com/atelier-works/factory/internal/notify"
	"github.com/atelier-works/factory/internal/pause"
	"github.com/atelier-works/factory/internal/work"
)

func TestAnOutageOfTheAPIIsSaidOnceAndCostsNoTry(t *testing.T) {
	t.Parallel()
	var said strings.Builder
	ctx, i := t.Context(), flowtest.New(t)
	pauses := pause.New(i.DB, i.Engine, notify.New(i.DB, i.Engine, i.Current, slog.New(slog.NewTextHandler(&said, nil))))
	a, r, down := &Agent{pauses: pauses}, &flow.Run{Log: i.Log}, harness.Result{Outcome: harness.APIUnavailable}

	for range 2 {
		i.Check(a.noteOutage(ctx, r, work.Claude, down))
	}
	i.Expect(1, "notices WHERE code = 'claude_down' AND cleared_at IS NULL")
	i.Expect(1, "pauses WHERE until <= created_at + interval '1 minute'") // so work goes on soon, by itself
	if wait, ok := errors.AsType[*flow.Wait](a.conclude(ctx, r, work.Claude, down)); !ok || !wait.Fault {
		t.Errorf("the wait is %+v", wait)
	}

	i.Exec("UPDATE pauses SET until = now()")
	i.Check(a.noteOutage(ctx, r, work.Claude, harness.Result{Outcome: harness.Done}))
	i.Expect(0, "pauses")
	for _, news := range []string{"Claude's API is unavailable", "Claude's API is answering again"} {
		if strings.Count(said.String(), news) != 1 {
			t.Errorf("%q is not said once in:\n%s", news, &said)
		}
	}
}
