package workspace

import (
	"cmp"
	"context"
	"errors"
	"runtime"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/atelier-works/factory/internal/testrun"
)

// Purpose is why a command is run.
type Purpose string

// The purposes.
const (
	Setup        Purpose = "setup"
	Check        Purpose = "check"
	BaseCheck    Purpose = "base"
	Proof        Purpose = "proof"
	WorkflowStep Purpose = "step"
)

// Run runs one of the repository's checks in the tree. One that fails is an Outcome, not an error.
func (s *Space) Run(ctx context.Context, purpose Purpose, command string) (Outcome, error) {
	return s.run(ctx, purpose, command, nil, s.checkTimeout())
}

func (s *Space) checkTimeout() time.Duration { return s.spaces.Config().Implement.CheckTimeout.Std() }

func (s *Space) run(ctx context.Context, purpose Purpose, command string, secrets []string, timeout time.Duration) (Outcome, error) {
	// Only the base's own code may write what other items will read.
	onBase := s.Tree.Head() == s.plan.Base
	spec, err := s.spec(ctx, onBase)
	if err != nil {
		return Outcome{}, err
	}
	if onBase {
		defer s.spaces.trimmed.Store(false)
	}
	log := testrun.NewLog(s.spaces.Masker.Mask)
	spec.Env, spec.Stdout, spec.Stderr = append(spec.Env, secrets...), log, log

	slots := s.spaces.commandSlots()
	if err := slots.Acquire(ctx, 1); err != nil {
		return Outcome{}, err
	}
	defer slots.Release(1)
	if s.plan.Announce != nil {
		s.plan.Announce(purpose, command)
	}
	began := time.Now()
	limited, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	result, runErr := s.spaces.Sandbox.Shell(limited, spec, command)
	outcome := Outcome{
		Purpose: purpose, SHA: s.Tree.Head(), Command: command, Took: time.Since(began), Result: result, Output: log.Output(),
		Image:    s.plan.Source.Image.Name,
		TimedOut: errors.Is(runErr, context.DeadlineExceeded) && ctx.Err() == nil,
	}
	if runErr != nil && !outcome.TimedOut {
		return outcome, runErr
	}
	if purpose != Setup {
		outcome.readReports(s.Tree.Dir(), s.plan.Source.Settings.TestReports, began)
	}
	// Failing for want of what others have taken says nothing about the code.
	switch {
	case outcome.Starved != nil:
		return outcome, outcome.Starved
	case outcome.FilledDisk():
		err = s.wipe()
	case !outcome.Passed() && outcome.Exceeded == nil:
		err = s.spaces.CheckDisk()
	}
	if err != nil {
		return outcome, err
	}
	return outcome, s.plan.Record(ctx, outcome)
}

func (s *Spaces) commandSlots() *semaphore.Weighted {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.slots == nil {
		s.slots = semaphore.NewWeighted(int64(cmp.Or(s.Config().Sandbox.Concurrency, runtime.GOMAXPROCS(0))))
	}
	return s.slots
}
