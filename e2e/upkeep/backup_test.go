package upkeep_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/atelier-works/factory/e2e/rig"
	"github.com/atelier-works/factory/internal/db/embedded/pgtest"
	"github.com/atelier-works/factory/internal/sim/github"
	"github.com/atelier-works/factory/internal/view"
	"github.com/atelier-works/factory/internal/work"
)

func refused(d *rig.Daemon, why string, args ...string) {
	d.T.Helper()
	result := d.Try(args...)
	rig.Equal(d.T, "the exit code of "+strings.Join(args, " "), result.Code, 1)
	rig.Contains(d.T, "its error", result.Stderr, why)
}

// The backup is taken after GitHub has the comment and before the daemon hears
// so. The first host then finishes the work, which the backup knows nothing of.
func TestBackupTakenMidFlowFinishesElsewhereWithoutASecondPost(t *testing.T) {
	t.Parallel()
	w := rig.New(t, rig.Options{})
	// The first name is taken, so the pull request has to be found under the second.
	w.Repo.Commit(w.Maintainer, "factory/issue-1-wi-1", "Left by an earlier database", github.Files{"old.txt": "old\n"})
	first := w.Serve()
	file := filepath.Join(first.Home, "mid-flow.backup")
	backedUp := make(chan struct{})
	release := sync.OnceFunc(func() { close(backedUp) })
	defer release()
	posted := make(chan struct{})
	w.GitHub.Once(github.RouteCreateComment, github.Fault{After: func() { close(posted); <-backedUp }})
	issue := w.Label("Greet the reader", "Say hello.")
	first.Approve(issue.Number)
	<-posted
	rig.Contains(t, "backup", first.Run("backup", file), "1 item")
	release()
	rig.Equal(t, "the file's mode", rig.Must(os.Stat(file)).Mode().Perm(), 0o600)
	opened := first.Await(issue.Number, work.PROpen)
	refused(first, "a daemon is running", "restore", file)
	first.Kill()
	refused(first, "holds data", "restore", file)

	// Another author makes sure that the work, done again, is another commit.
	w.Env["FACTORY_DATABASE_URL"], w.Config.Git.Name = "", "Second Host"
	second := w.NewDaemon()
	damaged := filepath.Join(second.Home, "damaged.backup")
	content := rig.Must(os.ReadFile(file))
	if err := os.WriteFile(damaged, content[:len(content)/2], 0o600); err != nil {
		t.Fatal(err)
	}
	refused(second, "damaged", "restore", damaged)
	refused(second, "nothing to back up", "backup", damaged)
	_, err := os.Stat(second.StateDir)
	rig.Equal(t, "the state directory is still absent", os.IsNotExist(err), true)

	rig.Contains(t, "restore", second.Run("restore", file), "Restored 1 item")
	second.Start()
	finished := second.Await(issue.Number, work.PROpen)
	rig.Equal(t, "the pull request", finished.PRURL, opened.PRURL)
	rig.Equal(t, "comments", len(issue.Comments()), 1)
	rig.Equal(t, "comments sent", len(w.GitHub.Requests(github.RouteCreateComment)), 1)
	rig.Equal(t, "pull requests", len(w.Repo.Pulls()), 1)
	next := w.Label("Greet again", "Say hello.")
	rig.Equal(t, "the next item's id", second.AwaitDraft(next.Number, 1).ID, finished.ID+1)

	// From the private database, with no daemon running, to an external one.
	second.Stop()
	second.Run("backup", file)
	w.Env["FACTORY_DATABASE_URL"] = pgtest.URL(t)
	second.Run("restore", file)
	second.Start()
	rig.Equal(t, "items after the move", len(rig.Get[view.Items](second, "/items").Items), 2)
}

func TestScheduledBackupsKeepTheNewest(t *testing.T) {
	t.Parallel()
	w := rig.New(t, rig.Options{})
	w.Config.Retention.Backups = 2
	d := w.Serve()
	dir := filepath.Join(d.StateDir, "backups")
	for _, name := range []string{
		"factory-20200101T000000Z.backup", "factory-20200102T000000Z.backup", "mine.backup", ".factory-20200103T000000Z.backup-1.partial",
	} {
		touch(t, filepath.Join(dir, name))
	}
	runSchedule(d, "backup")
	kept := names(t, dir)
	if len(kept) != 3 {
		t.Fatalf("kept %q", kept)
	}
	rig.Equal(t, "the others kept", fmt.Sprint(kept[0], " ", kept[2]), "factory-20200102T000000Z.backup mine.backup")
	w.Env["FACTORY_DATABASE_URL"] = pgtest.URL(t)
	rig.Contains(t, "restore", w.NewDaemon().Run("restore", filepath.Join(dir, kept[1])), "Restored 0 items")
}

func touch(tb testing.TB, path string) {
	tb.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		tb.Fatal(err)
	}
	if err := os.WriteFile(path, nil, 0o600); err != nil {
		tb.Fatal(err)
	}
}

func names(tb testing.TB, dir string) (list []string) {
	tb.Helper()
	for _, entry := range rig.Must(os.ReadDir(dir)) {
		list = append(list, entry.Name())
	}
	return list
}
