package doctor

import (
	"context"

	"github.com/atelier-works/factory/internal/inspect"
	"github.com/atelier-works/factory/internal/work"
)

// gitleaks says nothing of a repository that has no rules for secrets of its own.
func (e *exam) gitleaks(ctx context.Context, repo work.Repo, sha string) {
	switch rules, err := inspect.ReadRules(ctx, e.spaces.Git.Mirror(repo.ID), sha); {
	case err != nil:
		e.note("gitleaks", repo.ConfigName, failedWith(err, retryGitHub))
	case rules.Invalid != nil:
		e.note("gitleaks", repo.ConfigName, warning(
			".gitleaks.toml is invalid ("+work.Code(rules.Invalid.Error())+"), so every change waits for approval", "mend it on the default branch"))
	case len(rules.Files) > 0:
		e.note("gitleaks", repo.ConfigName, ok("its own rules for secrets apply"))
	}
}
