package fault_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/atelier-works/factory/internal/db"
	"github.com/atelier-works/factory/internal/disk"
	"github.com/atelier-works/factory/internal/fault"
	"github.com/atelier-works/factory/internal/flow"
	"github.com/atelier-works/factory/internal/flow/flowtest"
	"github.com/atelier-works/factory/internal/github"
	"github.com/atelier-works/factory/internal/notify"
	"github.com/atelier-works/factory/internal/pause"
	"github.com/atelier-works/factory/internal/secret"
)

func faultsOn(i *flowtest.Instance, dir string) *fault.Classifier {
	notifier, err := notify.New(i.DB, i.Engine, i.Current, secret.Value{}, i.Log)
	i.Check(err)
	faults := &fault.Classifier{
		DB: i.DB, Engine: i.Engine, Notifier: notifier, Pauses: pause.New(i.DB, i.Engine, notifier),
		Disk: &disk.Monitor{DB: i.DB, Engine: i.Engine, Notifier: notifier, Host: "host", Dir: dir},
	}
	i.Classify(faults.Classify)
	return faults
}

func TestATurnToWriteIsLookedForEachMinute(t *testing.T) {
	t.Parallel()
	i := flowtest.New(t)
	paced := &github.RateLimitError{Limit: github.LimitPacing, Left: time.Hour}
	if wait := faultsOn(i, t.TempDir()).WaitFor(t.Context(), paced, true); wait == nil || wait.For != time.Minute {
		t.Errorf("the wait is %+v", wait)
	}
	i.Expect(0, "pauses")
	i.Expect(0, "notices")
}

func TestOnlyALaterPollClearsGitHubsNotice(t *testing.T) {
	t.Parallel()
	i := flowtest.New(t)
	faults := faultsOn(i, t.TempDir())
	before, err := i.DB.Now(t.Context())
	i.Check(err)
	_ = faults.WaitFor(t.Context(), github.ErrTokenRefused, true)
	i.Check(faults.GitHubAnswers(t.Context(), before))
	i.Expect(1, "notices WHERE cleared_at IS NULL")
	i.Check(faults.GitHubAnswers(t.Context(), before.Add(time.Hour)))
	i.Expect(0, "notices WHERE cleared_at IS NULL")
}

func TestAFullDiskIsWaitedOut(t *testing.T) {
	t.Parallel()
	i, dir := flowtest.New(t), filepath.Join(t.TempDir(), "state")
	i.Check(os.Symlink("/proc", dir)) // a file system with no free blocks
	faults := faultsOn(i, dir)
	i.Register(flow.Definition{Name: "write", Lane: flow.Agent, Run: func(r *flow.Run) (flow.Ending, error) {
		_, err := flow.Step(r, "write", func(context.Context) (bool, error) { return true, faults.Disk.Check() }, flow.Policy{Tries: 1})
		return nil, err
	}})
	i.Begin()
	for _, key := range []string{"one", "two"} {
		i.Tx(func(ctx context.Context, tx *db.Tx) error {
			_, err := i.Start(ctx, tx, flow.RunSpec{Flow: "write", Key: key})
			return err
		})
	}
	i.Await(2, "flow_runs WHERE waits >= 2")
	i.Check(faults.Disk.ClearNotice(t.Context()))
	i.Expect(1, "notices WHERE code = 'disk_full' AND cleared_at IS NULL")

	i.Check(errors.Join(os.Symlink(t.TempDir(), dir+".new"), os.Rename(dir+".new", dir)))
	i.Await(2, "flow_runs WHERE state = 'done'")
	i.Check(faults.Disk.ClearNotice(t.Context()))
	i.Expect(1, "notices WHERE cleared_at IS NOT NULL")
	i.Expect(1, "notices")
}
