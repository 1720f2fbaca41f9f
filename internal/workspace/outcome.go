package workspace

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/atelier-works/factory/internal/db"
	"github.com/atelier-works/factory/internal/sandbox"
	"github.com/atelier-works/factory/internal/testrun"
	"github.com/atelier-works/factory/internal/work"
)

// Outcome is how one run of a command ended.
type Outcome struct {
	sandbox.Result
	testrun.Output
	Purpose  Purpose
	SHA      string
	Command  string
	Image    string // its name, if the command ran in one
	TimedOut bool
	Took     time.Duration

	Reports int           // how many of test_reports it wrote
	Unread  []work.Reason // about those that could not be read
}

// Passed reports whether the command succeeded.
func (o Outcome) Passed() bool { return o.ExitCode == 0 && !o.TimedOut && o.Exceeded == nil }

// FilledDisk reports whether the command was stopped for what it wrote. Its tree is then gone.
func (o Outcome) FilledDisk() bool { return o.Exceeded != nil && o.Exceeded.Resource == work.Disk }

// Failure is nil for a command that succeeded.
func (o Outcome) Failure() *work.Failure {
	if o.Passed() {
		return nil
	}
	failing := o.Tests.Failed()
	return &work.Failure{
		Command: o.Command, ExitCode: o.ExitCode, TimedOut: o.TimedOut, Exceeded: o.Exceeded, Tests: work.NamesOf(failing), Output: o.Excerpt,
		Unbuilt: o.Tests.OnlyUnbuilt(failing), RefusedHosts: o.RefusedHosts, UnreachableHosts: o.UnreachableHosts,
	}
}

// Obstacle says what a command that failed lacked on this host, if anything is known.
func (o Outcome) Obstacle() (obstacle work.Reason, known bool) {
	switch {
	case o.Passed():
		return obstacle, false
	case o.Exceeded != nil:
		return o.Exceeded.Reason("It"), true
	case o.MissingProgram != "":
		program := work.Code(o.MissingProgram)
		next := fmt.Sprintf("Have `setup` install %s, or install it on factory's PATH.", program)
		if o.Image != "" {
			next = fmt.Sprintf("Add %s to the image %s, or name another `image`.", program, work.Code(o.Image))
		} else if o.Purpose == Setup {
			next = fmt.Sprintf("Install %s on factory's PATH, or correct `setup`.", program)
		}
		return work.Reason{Code: "missing_program", Message: fmt.Sprintf("It needs %s, which was not found.", program), Next: next}, true
	case o.MirrorFault.Code != "":
		return o.MirrorFault, true
	case len(o.UnreachableHosts) > 0:
		return work.Reason{
			Code: "unreachable_host", Message: fmt.Sprintf("It got no answer from %s.", work.NamesOf(o.UnreachableHosts)),
			Next: "See whether that host is down.",
		}, true
	case len(o.RefusedHosts) > 0:
		return work.Reason{
			Code: "refused_host", Message: fmt.Sprintf("The sandbox kept it from reaching %s.", work.NamesOf(o.RefusedHosts)),
			Next: "If it needs that host, add it to `sandbox.allow_hosts`.",
		}, true
	case o.TimedOut:
		return work.Reason{Code: "timed_out", Message: "It does not end in time.", Next: "Raise `implement.check_timeout`."}, true
	}
	return obstacle, false
}

// Save stores the outcome among an item's commands.
func (o Outcome) Save(ctx context.Context, q *db.Queries, itemID int64) error {
	row := db.SaveCheckResultParams{
		ItemID: itemID, Purpose: string(o.Purpose), SHA: o.SHA, Command: o.Command, Passed: o.Passed(),
		Output: strings.TrimRight(cmp.Or(o.Shown, o.Text), "\n"), RefusedHosts: o.RefusedHosts, Seconds: o.Took.Seconds(), Failure: o.Failure(),
	}
	if row.Failure != nil {
		row.Output += "\n[" + row.Failure.Ending() + "]"
	}
	return q.SaveCheckResult(ctx, row)
}
