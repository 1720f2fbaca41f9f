package workspace

import (
	"cmp"
	"context"
	"errors"

	"github.com/atelier-works/factory/internal/gitwt"
	"github.com/atelier-works/factory/internal/inspect"
)

// Want is what a tree in which commands will run has to show.
type Want struct {
	SHA   string
	Merge string // a commit whose merge into SHA the files show, conflict markers and all
	// Reuse lets a tree from an earlier round stay, with the ignored files that were left in it.
	Reuse bool
	// SetUpAgain runs setup on SHA even if nothing that it depends on has changed.
	SetUpAgain bool
	// FromNothing does so in a bare clone, without what setup made of the base.
	FromNothing bool
}

// Again is what came of running setup on a commit's own code, which it does without secrets.
type Again struct {
	Ran, FromNothing bool
	// Failed is the command that failed, if one did. The tree is then as if setup had not run again.
	Failed *Outcome
}

var errSetupLost = errors.New("the prepared tree did not fit the repository's mirror, and is made anew")

// Prepare makes the tree show a commit on top of what setup made of the plan's base.
// If setup fails there, the error is a *SetupError.
func (s *Space) Prepare(ctx context.Context, want Want) (Again, error) {
	recipe, err := s.spaces.Recipe(ctx, s.plan)
	if err != nil {
		return Again{}, err
	}
	content, err := s.contentOf(ctx, want)
	if err != nil {
		return Again{}, err
	}
	if want.Reuse && s.noted(setupFile) == string(recipe) {
		if err := s.checkOut(ctx, want.SHA, content); err != nil || !s.hasSetup() || s.Tree.IsSetUp() {
			return Again{}, err
		}
	}
	if s.hasSetup() && (want.FromNothing || s.gainsNothingFromBase(recipe, want)) {
		return s.setUpAgain(ctx, recipe, want.SHA, content, true)
	}
	if err := s.startFrom(ctx, recipe, want.SHA, content); err != nil || !s.hasSetup() {
		return Again{}, err
	}
	staleness, err := s.Tree.SetupAfter(ctx, s.plan.Base, cmp.Or(content, want.SHA), inspect.IsManifest)
	if err != nil || !want.SetUpAgain && staleness == gitwt.Fresh {
		return Again{}, err
	}
	return s.setUpAgain(ctx, recipe, want.SHA, content, staleness == gitwt.Orphaned)
}

// gainsNothingFromBase reports whether setup would have to run here for the base, and can as well run on the commit.
func (s *Space) gainsNothingFromBase(recipe Recipe, want Want) bool {
	if want.SHA == s.plan.Base || len(s.plan.Source.Settings.SetupSecrets) > 0 || !s.spaces.isBound(recipe) {
		return false
	}
	_, ready := s.sealedAs(recipe)
	return !ready
}

// setUpAgain runs setup on a commit, which the tree has to show already unless it is made from nothing.
func (s *Space) setUpAgain(ctx context.Context, recipe Recipe, sha, content string, fromNothing bool) (again Again, err error) {
	if err := s.note(setupFile, ""); err != nil { // or a crash would leave half a setup to be reused
		return again, err
	}
	if fromNothing {
		if err := s.wipe(); err != nil {
			return again, err
		}
		if err := s.checkOut(ctx, sha, content); err != nil {
			return again, err
		}
	}
	again = Again{Ran: true, FromNothing: fromNothing}
	switch again.Failed, err = s.runSetup(ctx, nil); {
	case err != nil:
		return Again{}, err
	case again.Failed != nil: // it may have removed what it was to replace
		return again, s.startFrom(ctx, recipe, sha, content)
	}
	return again, s.note(setupFile, string(recipe))
}

func (s *Space) contentOf(ctx context.Context, want Want) (string, error) {
	if want.Merge == "" {
		return "", nil
	}
	if err := s.spaces.Ensure(ctx, s.plan.Item, want.SHA, want.Merge); err != nil {
		return "", err
	}
	content, _, err := s.Mirror().Merge(ctx, want.SHA, want.Merge)
	return content, err
}

// startFrom shows a commit in a tree in which nothing but setup has run.
func (s *Space) startFrom(ctx context.Context, recipe Recipe, sha, content string) error {
	if _, ready := s.sealedAs(recipe); !ready {
		if err := s.furnish(ctx, recipe); err != nil {
			return err
		}
	}
	if err := s.checkOut(ctx, sha, content); err != nil {
		return err
	}
	if s.hasSetup() && !s.Tree.IsSetUp() {
		_, err := s.spaces.ifIdle(string(recipe), (*Space).Discard)
		return errors.Join(errSetupLost, err)
	}
	return s.note(setupFile, string(recipe))
}

// furnish makes the workspace a copy of the prepared tree, or sets it up where no copy would work.
func (s *Space) furnish(ctx context.Context, recipe Recipe) error {
	if s.hasSetup() {
		prepared, portable, err := s.spaces.enterPrepared(ctx, recipe, s.plan)
		if err != nil {
			return err
		}
		if portable {
			defer prepared.Leave()
			return s.copyFrom(ctx, prepared)
		}
		prepared.Leave()
	}
	return s.SetUp(ctx)
}

// Prepared sees to it that a plan's prepared tree exists. If setup fails, the error is a *SetupError.
func (s *Spaces) Prepared(ctx context.Context, plan Plan) error {
	recipe, err := s.Recipe(ctx, plan)
	if err != nil || !s.hasSetup(plan) {
		return err
	}
	prepared, _, err := s.enterPrepared(ctx, recipe, plan)
	if err == nil {
		prepared.Leave()
	}
	return err
}

// MakeReady furnishes a workspace ahead of need, unless it holds work.
func (s *Spaces) MakeReady(ctx context.Context, plan Plan) error {
	recipe, err := s.Recipe(ctx, plan)
	if err != nil {
		return err
	}
	space, err := s.Enter(ctx, plan)
	if err != nil {
		return err
	}
	defer space.Leave()
	if _, ready := space.sealedAs(recipe); ready || space.noted(setupFile)+space.noted(taskFile) != "" {
		return nil
	}
	if err := s.CheckDisk(); err != nil {
		return err
	}
	if err := space.furnish(ctx, recipe); err != nil {
		return err
	}
	return space.seal(recipe, false)
}
