package workspace

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"golang.org/x/sync/errgroup"

	"github.com/atelier-works/factory/internal/sandbox"
	sim "github.com/atelier-works/factory/internal/sim/github"
	"github.com/atelier-works/factory/internal/testkit"
)

func TestReports(t *testing.T) {
	t.Parallel()
	const report = `<testsuite><testcase name="adds"><failure message="got 3"/></testcase></testsuite>`
	f := newFixture(t, sandbox.Options{}, sim.Files{"sample": report, "committed/old.xml": report})
	f.settings.TestReports = []string{"out/", "committed/*.xml", "/results"}
	space := f.atBase(f.plan(1))
	for _, c := range []struct {
		command string
		reports int
		unread  string // empty if the failed test is read from each report
	}{
		{"true", 0, ""},
		{"cp sample out/a.xml; echo noise > out/a.log", 1, ""},
		{"cp -p sample results", 1, ""},
		{"truncate -s 1G out/a.xml", 1, "larger than 64 MiB"},
		{"head -c 20 sample > out/a.xml", 1, "`out/a.xml` was not read"},
		{"touch out/a.xml", 1, "`out/a.xml` was not read"},
		{"ln -s ../sample out/a.xml", 1, "not a regular file"},
		{"mkfifo out/a.xml", 1, "not a regular file"},
	} {
		got := f.run(space, "rm -rf out; mkdir out; "+c.command)
		read := c.reports > 0 && c.unread == ""
		if got.Reports != c.reports || (len(got.Tests.Failed()) == 1) != read || strings.Contains(got.Excerpt, "got 3") != read ||
			got.Tests.Incomplete != (c.unread != "") || !strings.Contains(fmt.Sprint(got.Unread), c.unread) {
			t.Errorf("%s gives %+v", c.command, got)
		}
	}
}

func TestCommandsWaitForASlot(t *testing.T) {
	t.Parallel()
	testkit.Program(t, "curl")
	f := newFixture(t, sandbox.Options{}, nil)
	arrived, release := make(chan struct{}), make(chan struct{})
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { arrived <- struct{}{}; <-release }))
	defer server.Close()
	f.Config().Sandbox.Concurrency, f.settings.Services = 3, []string{server.Listener.Addr().String()}
	space := f.atBase(f.plan(1))

	var running errgroup.Group
	for range 3 {
		running.Go(func() error {
			_, err := space.Run(t.Context(), Check, "curl -s "+server.URL)
			return err
		})
		<-arrived
	}
	equal(t, "a fourth slot is free", f.commandSlots().TryAcquire(1), false)
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := space.Run(cancelled, Check, "true"); !errors.Is(err, context.Canceled) {
		t.Errorf("a cancelled command gives %v", err)
	}
	close(release)
	f.ok(running.Wait())
	equal(t, "all slots are free again", f.commandSlots().TryAcquire(3), true)
}
