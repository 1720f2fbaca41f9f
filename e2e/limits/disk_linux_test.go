package limits_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/atelier-works/factory/e2e/rig"
	"github.com/atelier-works/factory/internal/disk"
	"github.com/atelier-works/factory/internal/sim/model"
	"github.com/atelier-works/factory/internal/testkit"
	"github.com/atelier-works/factory/internal/work"
)

const diskBytes = disk.LeastFree + 16<<20

// smallDisk holds a daemon's state directory.
type smallDisk struct{ *rig.Daemon }

// serveOnSmallDisk mounts a tmpfs in namespaces of the daemon's own, which takes no root.
// From outside, the state directory is a link into them.
func serveOnSmallDisk(w *rig.World) smallDisk {
	d := w.NewDaemon()
	d.StateDir = filepath.Join(w.T.TempDir(), "state")
	d.Launcher = []string{testkit.Program(w.T, "unshare"), "--mount"}
	if os.Geteuid() != 0 { // root would lose its access to the socket of PostgreSQL, which runs as another user
		d.Launcher = append(d.Launcher, "--map-root-user")
	}
	d.Launcher = append(d.Launcher, "sh", "-ec", fmt.Sprintf(`
		ln -s "/proc/$$/root$FACTORY_STATE_DIR" "$FACTORY_STATE_DIR"
		mount -t tmpfs -o size=%d disk "${FACTORY_STATE_DIR%%/*}"
		exec "$0" "$@"`, diskBytes))
	d.Start()
	return smallDisk{d}
}

// fill leaves not one block free.
func (d smallDisk) fill() {
	file := rig.Must(os.Create(filepath.Join(d.StateDir, "ballast")))
	defer file.Close()
	block := make([]byte, 1<<20)
	var err error
	for err == nil {
		_, err = file.Write(block)
	}
	rig.Equal(d.T, "the disk is full", errors.Is(err, syscall.ENOSPC), true)
}

func (d smallDisk) makeRoom() {
	rig.Equal(d.T, "making room", os.Remove(filepath.Join(d.StateDir, "ballast")), nil)
}

// The disk fills just before Claude writes, which leaves an empty file and a reply that calls it done.
func TestAFullDiskIsWaitedOut(t *testing.T) {
	t.Parallel()
	filled := make(chan struct{})
	w := rig.New(t, rig.Options{Script: rig.Implementing(model.Always(
		model.Wait(filled), model.Bash("echo hello > greeting.txt"), rig.Implements("done", "Adds the greeting."),
	))})
	d, first := serveOnSmallDisk(w), w.Label("Greet the reader", "We should say hello.")
	d.Approve(first.Number)
	w.AwaitHeldAgent()
	d.fill()
	close(filled)
	d.AwaitNotice("disk_full")
	second := w.Label("Another", "It has to wait.")
	w.AwaitCount("flow_runs WHERE wait_reason = 'room on the disk'", 2)
	rig.Equal(t, "agent runs", w.Count("agent_runs"), 2)

	d.makeRoom()
	rig.Equal(t, "runs", rig.Outcomes(d.Await(first.Number, work.PROpen)), "done interrupted done")
	rig.Equal(t, "greeting.txt", w.PushedFile("greeting.txt"), "hello\n")
	rig.Equal(t, "the other's runs", rig.Outcomes(d.AwaitDraft(second.Number, 1)), "done")
	saidOnce(w, "is full", "has room again")
	nothingWasSpoiled(w)
}

func TestAnAgentThatFilledTheDiskItselfChecksItsWrites(t *testing.T) {
	t.Parallel()
	noticed := make(chan struct{})
	w := rig.New(t, rig.Options{Script: rig.Implementing(func(c model.Conversation) []model.Step {
		done := rig.Implements("done", "Adds the greeting.")
		if strings.Contains(c.Prompt, "may have been cut short") {
			return []model.Step{model.Bash("echo hello > greeting.txt"), done}
		}
		return []model.Step{model.Bash("cat /dev/zero > $TMPDIR/build; echo hello > greeting.txt"), model.Wait(noticed), done}
	})})
	d, issue := serveOnSmallDisk(w), w.Label("Greet the reader", "We should say hello.")
	d.Approve(issue.Number)
	w.AwaitCount("transcript_entries WHERE kind = 'tool_error'", 1)
	close(noticed)
	rig.Equal(t, "runs", rig.Outcomes(d.Await(issue.Number, work.PROpen)), "done interrupted done")
	rig.Equal(t, "greeting.txt", w.PushedFile("greeting.txt"), "hello\n")
}
