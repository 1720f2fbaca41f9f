package workspace

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/atelier-works/factory/internal/work"
)

// SetupError is a setup command that failed on a plan's base.
type SetupError struct {
	Outcome
	LeftOut []work.Reason
}

func (e *SetupError) Error() string { return e.Unwrap().Error() }

// Unwrap returns the stop that follows for an item. Its retry has to read the mended settings.
func (e *SetupError) Unwrap() error {
	failure := e.Failure()
	parts := []string{fmt.Sprintf("The setup command %s failed (%s):\n\n%s", work.Code(failure.Command), failure.Ending(), work.Indented(failure.Output, 15))}
	for _, omission := range e.LeftOut {
		parts = append(parts, omission.Text())
	}
	next := "Mend `setup`."
	if obstacle, known := e.Obstacle(); known {
		next = obstacle.Next
	}
	if e.MirrorFault.Code != "" {
		parts = append(parts, e.MirrorFault.Message)
	}
	return work.NewStop(work.NeedsHuman, work.Afresh, "setup_failed", strings.Join(parts, "\n\n"),
		next+" Then run `factory retry {id}`. `factory show {id}` has the output.")
}

func (s *Spaces) hasSetup(plan Plan) bool {
	return len(plan.Source.Settings.Setup) > 0 && s.Sandbox.CanRunCommands()
}

func (s *Space) hasSetup() bool { return s.spaces.hasSetup(s.plan) }

// SetUp makes the tree from nothing: a clone of the plan's base, on which setup then runs.
// If that fails, the error is a *SetupError.
func (s *Space) SetUp(ctx context.Context) error {
	if err := s.wipe(); err != nil {
		return err
	}
	return s.setUpAsItIs(ctx)
}

// setUpAsItIs gives setup its secrets, so the workspace must hold nothing that an agent or a check has written.
func (s *Space) setUpAsItIs(ctx context.Context) error {
	if err := s.checkOut(ctx, s.plan.Base, ""); err != nil || !s.hasSetup() {
		return err
	}
	var secrets []string
	for _, name := range s.plan.Source.Settings.SetupSecrets {
		if !s.plan.Foreign {
			secrets = append(secrets, name+"="+s.spaces.Secret(name).Reveal())
		}
	}
	failed, err := s.runSetup(ctx, secrets)
	if failed != nil {
		return &SetupError{Outcome: *failed, LeftOut: s.LeftOut}
	}
	return err
}

// runSetup returns the first command that fails, if one does.
func (s *Space) runSetup(ctx context.Context, secrets []string) (*Outcome, error) {
	if err := s.Tree.WatchReads(ctx); err != nil {
		return nil, err
	}
	for _, command := range s.plan.Source.Settings.Setup {
		outcome, err := s.run(ctx, Setup, command, secrets, s.checkTimeout())
		if err != nil {
			return nil, err
		}
		if !outcome.Passed() {
			return &outcome, nil
		}
	}
	return nil, s.Tree.MarkSetUp(ctx)
}

// KeepAsPrepared makes a copy of the workspace its plan's prepared tree, unless no copy would work.
// Nothing may have run in it since SetUp.
func (s *Space) KeepAsPrepared(ctx context.Context) (kept bool, err error) {
	if portable, err := s.isPortable(); err != nil || !portable {
		return false, err
	}
	recipe, err := s.spaces.Recipe(ctx, s.plan)
	if err != nil {
		return false, err
	}
	prepared, err := s.spaces.enter(ctx, string(recipe), s.plan)
	if err != nil {
		return false, err
	}
	defer prepared.Leave()
	if err := prepared.copyFrom(ctx, s); err != nil {
		return false, errors.Join(err, prepared.Discard())
	}
	return true, prepared.seal(recipe, true)
}
