package pause_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/atelier-works/factory/internal/db"
	"github.com/atelier-works/factory/internal/flow"
	"github.com/atelier-works/factory/internal/flow/flowtest"
	"github.com/atelier-works/factory/internal/github"
	"github.com/atelier-works/factory/internal/notify"
	"github.com/atelier-works/factory/internal/pause"
	"github.com/atelier-works/factory/internal/secret"
)

func pausesOn(i *flowtest.Instance, dir string) *pause.Pauses {
	notifier, err := notify.New(i.DB, i.Engine, i.Current, secret.Value{}, i.Log)
	i.Check(err)
	return pause.New(i.DB, i.Engine, notifier, pause.Disk{Host: "host", Dir: dir})
}

func TestASecondReportDoesNotShortenAnOutage(t *testing.T) {
	t.Parallel()
	i := flowtest.New(t)
	pauses := pausesOn(i, t.TempDir())
	i.Check(pauses.Begin(t.Context(), pause.GitHubRateLimit, time.Hour, ""))
	i.Check(pauses.Begin(t.Context(), pause.GitHubRateLimit, time.Minute, ""))
	if wait, ok := errors.AsType[*flow.Wait](pauses.Check(t.Context(), 0, pause.GitHub)); !ok || wait.For < 30*time.Minute {
		t.Errorf("the wait is %+v", wait)
	}
	i.Check(pauses.Check(t.Context(), 0, pause.Agents))
	i.Expect(1, "notices")
}

func TestATurnToWriteIsLookedForEachMinute(t *testing.T) {
	t.Parallel()
	i := flowtest.New(t)
	paced := &github.RateLimitError{Limit: github.LimitPacing, Left: time.Hour}
	if wait := pausesOn(i, t.TempDir()).Fault(t.Context(), paced, true); wait == nil || wait.For != time.Minute {
		t.Errorf("the wait is %+v", wait)
	}
	i.Expect(0, "pauses")
	i.Expect(0, "notices")
}

func TestOnlyALaterPollClearsGitHubsNotice(t *testing.T) {
	t.Parallel()
	i := flowtest.New(t)
	pauses := pausesOn(i, t.TempDir())
	before, err := i.DB.Now(t.Context())
	i.Check(err)
	_ = pauses.Fault(t.Context(), github.ErrTokenRefused, true)
	i.Check(pauses.GitHubAnswers(t.Context(), before))
	i.Expect(1, "notices WHERE cleared_at IS NULL")
	i.Check(pauses.GitHubAnswers(t.Context(), before.Add(time.Hour)))
	i.Expect(0, "notices WHERE cleared_at IS NULL")
}

func TestAFullDiskIsWaitedOut(t *testing.T) {
	t.Parallel()
	i, dir := flowtest.New(t), filepath.Join(t.TempDir(), "state")
	i.Check(os.Symlink("/proc", dir)) // a file system with no free blocks
	pauses := pausesOn(i, dir)
	i.Register(flow.Definition{Name: "write", Lane: flow.Agent, Run: func(r *flow.Run) (flow.Ending, error) {
		_, err := flow.Step(r, "write", func(context.Context) (bool, error) { return true, pauses.CheckDisk() }, flow.Policy{Tries: 1})
		return nil, err
	}})
	i.Begin()
	for _, key := range []string{"one", "two"} {
		i.Tx(func(ctx context.Context, tx *db.Tx) error {
			_, err := i.Start(ctx, tx, flow.Order{Flow: "write", Key: key})
			return err
		})
	}
	i.Await(2, "flow_runs WHERE waits >= 2")
	i.Check(pauses.TendDisk(t.Context()))
	i.Expect(1, "notices WHERE code = 'disk_full' AND cleared_at IS NULL")

	i.Check(errors.Join(os.Symlink(t.TempDir(), dir+".new"), os.Rename(dir+".new", dir)))
	i.Await(2, "flow_runs WHERE state = 'done'")
	i.Check(pauses.TendDisk(t.Context()))
	i.Expect(1, "notices WHERE cleared_at IS NOT NULL")
	i.Expect(1, "notices")
}
