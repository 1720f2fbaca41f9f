package limits_test

import (
	"strings"
	"testing"

	"github.com/atelier-works/factory/e2e/rig"
	"github.com/atelier-works/factory/internal/disk"
	"github.com/atelier-works/factory/internal/sim/model"
	"github.com/atelier-works/factory/internal/work"
)

func serveOnSmallDisk(w *rig.World) *rig.Daemon {
	d := w.NewSmallDaemon(rig.Confinement{DiskBytes: disk.LeastFree + 16<<20})
	d.Start()
	return d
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
	d.FillDisk()
	close(filled)
	d.AwaitNotice("disk_full")
	second := w.Label("Another", "It has to wait.")
	w.AwaitCount("flow_runs WHERE wait_reason = 'room on the disk'", 2)
	rig.Equal(t, "agent runs", w.Count("agent_runs"), 2)

	d.FreeDisk()
	rig.Equal(t, "runs", rig.Outcomes(d.Await(first.Number, work.PROpen)), "done interrupted done")
	rig.Equal(t, "greeting.txt", w.PushedFile("greeting.txt"), "hello\n")
	rig.Equal(t, "the other's runs", rig.Outcomes(d.AwaitDraft(second.Number, 1)), "done")
	saidOnce(w, "is full", "has room again")
	nothingWasSpoiled(w)
}

func TestAnAgentThatFillsTheDiskIsStoppedAndTold(t *testing.T) {
	t.Parallel()
	w := rig.New(t, rig.Options{Script: rig.Implementing(func(c model.Conversation) []model.Step {
		if strings.Contains(c.Prompt, "of disk space, which is all that the host could spare") {
			return []model.Step{model.Bash("echo hello > greeting.txt"), greets}
		}
		return []model.Step{model.Bash("echo kept > early.txt; " + rig.DiskHog(300)), greets}
	})})
	d, issue := serveOnSmallDisk(w), w.Label("Greet the reader", "We should say hello.")
	d.Approve(issue.Number)
	rig.Equal(t, "runs", rig.Outcomes(d.Await(issue.Number, work.PROpen)), "done over_limit done")
	rig.Equal(t, "the files", w.PushedFile("early.txt")+w.PushedFile("greeting.txt")+w.PushedFile("hogged"), "kept\nhello\n")
}
