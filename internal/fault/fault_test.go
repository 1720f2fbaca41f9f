package fault_test

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"syscall"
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
)

func faultsOn(i *flowtest.Instance, dir string) *fault.Classifier {
	notifier := notify.New(i.DB, i.Engine, i.Current, i.Log)
	faults := &fault.Classifier{
		DB: i.DB, Engine: i.Engine, Notifier: notifier, Pauses: pause.New(i.DB, i.Engine, notifier),
		Disk: &disk.Monitor{DB: i.DB, Engine: i.Engine, Notifier: notifier, Host: "host", Dir: dir, Free: func(context.Context, disk.Need) error { return nil }},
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

func TestGitHubsFaultsAreWaitedOutAndSaidOnce(t *testing.T) {
	t.Parallel()
	var said strings.Builder
	ctx, i := t.Context(), flowtest.New(t)
	i.Log = slog.New(slog.NewTextHandler(&said, nil))
	faults := faultsOn(i, t.TempDir())
	for _, c := range []struct {
		fault        error
		pauses       int
		begins, ends string
	}{
		{&github.UnavailableError{Err: errors.New("503")}, 0, "GitHub is unavailable", "GitHub is answering again"},
		{&github.RateLimitError{Limit: github.LimitPrimary, Left: time.Hour}, 1, "rate limit is reached", "rate limit has passed"},
		{&github.RateLimitError{Limit: github.LimitSecondary, Left: time.Hour}, 1, "rate limit is reached", "rate limit has passed"},
	} {
		said.Reset()
		for range 2 {
			if faults.WaitFor(ctx, c.fault, true) == nil {
				t.Errorf("%v is not waited out", c.fault)
			}
		}
		i.Expect(c.pauses, "pauses WHERE scope = 'github' AND until > now() + interval '50 minutes'")

		i.Exec("UPDATE pauses SET until = now()")
		i.Check(errors.Join(faults.Pauses.EndExpired(ctx), faults.GitHubAnswers(ctx, time.Now().Add(time.Hour), nil)))
		for _, title := range []string{c.begins, c.ends} {
			if strings.Count(said.String(), title+`" event=`) != 1 {
				t.Errorf("%q is not said once in:\n%s", title, &said)
			}
		}
	}
}

func TestOnlyALaterPollClearsGitHubsNotice(t *testing.T) {
	t.Parallel()
	i := flowtest.New(t)
	faults := faultsOn(i, t.TempDir())
	before, err := i.DB.Now(t.Context())
	i.Check(err)
	_ = faults.WaitFor(t.Context(), github.ErrTokenRefused, true)
	i.Check(faults.GitHubAnswers(t.Context(), before, nil))
	i.Expect(1, "notices WHERE cleared_at IS NULL")
	i.Check(faults.GitHubAnswers(t.Context(), before.Add(time.Hour), nil))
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
	i.Check(faults.Disk.Watch(t.Context()))
	i.Expect(0, "notices") // it may be a run that is about to be stopped
	i.Check(faults.Disk.Watch(t.Context()))
	i.Expect(1, "notices WHERE code = 'disk_full' AND cleared_at IS NULL")

	i.Check(errors.Join(os.Symlink(t.TempDir(), dir+".new"), os.Rename(dir+".new", dir)))
	i.Await(2, "flow_runs WHERE state = 'done'")
	i.Check(faults.Disk.Watch(t.Context()))
	i.Expect(1, "notices WHERE cleared_at IS NOT NULL")
	i.Expect(1, "notices")
}

func TestAShortageOfTheHostCostsNoTry(t *testing.T) {
	t.Parallel()
	i := flowtest.New(t)
	faults := faultsOn(i, t.TempDir())
	var eased atomic.Bool
	refusals := []syscall.Errno{syscall.EAGAIN, syscall.EMFILE, syscall.ENFILE, syscall.ENOMEM, syscall.ENOSPC}
	for _, errno := range refusals {
		i.Register(flow.Definition{Name: errno.Error(), Lane: flow.Agent, Run: func(r *flow.Run) (flow.Ending, error) {
			_, err := flow.Step(r, "start", func(context.Context) (bool, error) {
				if eased.Load() {
					return true, nil
				}
				return false, fmt.Errorf("start git: %w", &os.PathError{Op: "fork/exec", Path: "git", Err: errno})
			}, flow.Policy{Tries: 1})
			return nil, err
		}})
	}
	i.Begin()
	for _, errno := range refusals {
		i.Tx(func(ctx context.Context, tx *db.Tx) error {
			_, err := i.Start(ctx, tx, flow.RunSpec{Flow: errno.Error(), Key: errno.Error()})
			return err
		})
	}
	i.Await(len(refusals), "flow_runs WHERE waits >= 1")
	_ = faults.WaitFor(t.Context(), syscall.EMFILE, true)
	clearShortage := func() { i.Check(errors.Join(faults.ClearShortage(t.Context()), faults.ClearShortage(t.Context()))) }
	clearShortage()
	i.Expect(1, "notices WHERE code = 'host_short' AND cleared_at IS NULL")

	eased.Store(true)
	i.Await(len(refusals), "flow_runs WHERE state = 'done'")
	clearShortage()
	i.Expect(0, "notices WHERE cleared_at IS NULL")
	i.Expect(0, "flow_steps WHERE tries > 0")
}
