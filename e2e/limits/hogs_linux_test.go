package limits_test

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/atelier-works/factory/e2e/rig"
	"github.com/atelier-works/factory/internal/dirs"
	"github.com/atelier-works/factory/internal/sandbox"
	"github.com/atelier-works/factory/internal/sim/github"
	"github.com/atelier-works/factory/internal/sim/model"
	"github.com/atelier-works/factory/internal/testkit"
	"github.com/atelier-works/factory/internal/view"
	"github.com/atelier-works/factory/internal/work"
)

var greets = rig.Implements("done", "Adds the greeting.")

func checkedBy(commands ...string) github.RepoOptions {
	settings := "checks:\n"
	for _, command := range commands {
		settings += fmt.Sprintf("  - %q\n", command)
	}
	return github.RepoOptions{Files: github.Files{".factory.yaml": settings}}
}

func metrics(d *rig.Daemon) string {
	response := rig.Must(http.Get(d.API.URL + "/metrics"))
	defer response.Body.Close()
	return string(rig.Must(io.ReadAll(response.Body)))
}

func TestACheckWrites500MBOnADiskOf400(t *testing.T) {
	t.Parallel()
	w := rig.New(t, rig.Options{
		PrivateDatabase: true, Repo: checkedBy("if test -e runaway; then "+rig.DiskHog(500)+"; fi", "test -e .factory.yaml"),
		Script: rig.Implementing(func(c model.Conversation) []model.Step {
			if strings.Contains(c.Prompt, "of disk space, which is all that the host could spare") {
				return []model.Step{model.Bash("rm runaway"), greets}
			}
			return []model.Step{model.Bash("echo hello > greeting.txt; touch runaway"), greets}
		}),
	})
	d := w.NewSmallDaemon(rig.Confinement{DiskBytes: 400e6})
	d.Start()
	issue, other := w.Label("Greet the reader", ""), w.Label("Another", "")
	d.Approve(issue.Number)
	rig.Equal(t, "runs", rig.Outcomes(d.Await(issue.Number, work.PROpen)), "done done done")
	rig.Lacks(t, "the description", w.Repo.Pulls()[0].State().Body, "unverified")
	rig.Contains(t, "the metrics", metrics(d), `factory_runs_over_limit_total{resource="disk"} 1`, `factory_host_capacity{resource="disk"} 4.0`)
	d.AwaitDraft(other.Number, 1)

	// Now another program fills the disk, and takes all that factory frees.
	cache := filepath.Join(d.StateDir, "cache", "999")
	rig.Equal(t, "making a cache", os.MkdirAll(cache, 0o700), nil)
	d.FillDisk()
	d.AwaitNotice("disk_full")
	w.AwaitMessage("is full")
	_, err := os.Stat(cache)
	rig.Equal(t, "the cache is gone", errors.Is(err, fs.ErrNotExist), true)
	d.KillAndBury()
	d.FillDisk()
	d.Start()
	d.Run("cancel", w.Ref(other.Number))
	d.Await(other.Number, work.Cancelled)

	d.FreeDisk()
	w.AwaitMessage("has room again")
	d.AwaitDraft(w.Label("A third", "").Number, 1)
}

func TestACheckTakesEveryProcess(t *testing.T) {
	t.Parallel()
	for _, mode := range []string{sandbox.Bubblewrap, sandbox.Landlock} {
		t.Run(mode, func(t *testing.T) {
			const processes = 300
			w := rig.New(t, rig.Options{PrivateDatabase: true, Repo: checkedBy(rig.ProcessHog(2 * processes))})
			neighbour := w.GitHub.AddRepo("acme/neighbour", checkedBy(`perl -e 'for (1..200) { system("sleep", "0.01") and exit 1 }'`))
			w.Config.Repos, w.Config.Sandbox.Mode, w.Config.Sandbox.Concurrency = append(w.Config.Repos, neighbour.FullName()), mode, 2
			d := w.NewSmallDaemon(rig.Confinement{Processes: processes})
			d.Start()
			for range 2 { // the numbers of the hog and of its pull request
				neighbour.OpenIssue(w.Maintainer, "Unlabelled", "")
			}
			hog, innocent := w.Label("Hog", ""), neighbour.OpenIssue(w.Maintainer, "Innocent", "", w.Config.TriggerLabel)
			d.Approve(hog.Number)
			d.Approve(innocent.Number)

			d.Await(hog.Number, work.PROpen)
			rig.Contains(t, "the hog's description", w.Repo.Pulls()[0].State().Body, "is unverified", "processes and threads, which is all that the host could spare")
			it := d.Await(innocent.Number, work.PROpen)
			rig.Equal(t, "the neighbour's base", it.Baseline.Result, work.CheckPassed)
			rig.Lacks(t, "the neighbour's description", neighbour.Pulls()[0].State().Body, "unverified")
			rig.Lacks(t, "the log", d.Log(), "will be tried again", "PostgreSQL stopped")
		})
	}
}

func TestAnAgentThatKeepsMeetingItsLimitNeedsAPerson(t *testing.T) {
	t.Parallel()
	w := rig.New(t, rig.Options{Script: rig.Implementing(model.Always(model.Bash(rig.ProcessHog(200)), greets))})
	w.Config.Sandbox.Limits.Processes = 100
	d, issue := w.Serve(), w.Label("Greet the reader", "")
	d.Approve(issue.Number)
	it := awaitStop(d, issue.Number, work.NeedsHuman, "over_limit")
	rig.Equal(t, "runs", rig.Outcomes(it), "done over_limit over_limit over_limit")
	rig.Contains(t, "the stop", it.ReasonMessage+it.NextAction, "more than 100 processes and threads", "raise `sandbox.limits.processes`")
}

func TestARefusedFileAndOldCachesAreFreed(t *testing.T) {
	t.Parallel()
	w := rig.New(t, rig.Options{
		Repo:   checkedBy(`echo built > "$XDG_CACHE_HOME/product"`),
		Script: rig.Implementing(model.Always(model.Bash("test -e data || head -c 120MB /dev/urandom > data"), greets)),
	})
	w.Config.Implement.MaxRounds = 1
	d, issue := w.Serve(), w.Label("Add the data", "")
	d.Approve(issue.Number)
	rig.Contains(t, "the stop", d.Await(issue.Number, work.NeedsHuman).ReasonMessage, "a file of 114 MiB")
	testkit.Eventually(t, "the file's copies to be deleted", func() bool { return dirs.Measure(d.StateDir).Bytes < 20e6 })

	// The repository has had work lately, and its cache has not been used.
	cache, longAgo := filepath.Join(d.StateDir, "cache", fmt.Sprint(w.Repo.ID)), time.Now().AddDate(0, 0, -100)
	for _, path := range append(rig.Must(filepath.Glob(d.StateDir+"/workspaces/*/seal")), cache) {
		rig.Equal(t, "ageing "+path, os.Chtimes(path, longAgo, longAgo), nil)
	}
	d.Run("schedules", "run", "cleanup")
	testkit.Eventually(t, "the cleanup", func() bool { return len(rig.Must(filepath.Glob(d.StateDir+"/tidied"))) > 0 })
	rig.Equal(t, "the bytes of the cache", dirs.Measure(cache).Bytes, 0)
	rig.Lacks(t, "the log", d.Log(), "Could not")
	d.AwaitItem(work.Issue, w.Label("Another", "").Number, "checked on its base", func(it view.Item) bool { return d.Item(it.ID).Baseline != nil })
}
