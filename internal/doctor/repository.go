package doctor

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/atelier-works/factory/internal/config"
	"github.com/atelier-works/factory/internal/github"
	"github.com/atelier-works/factory/internal/gitwt"
	"github.com/atelier-works/factory/internal/work"
	"github.com/atelier-works/factory/internal/workspace"
)

const outputLines = 15

func (e *exam) repository(ctx context.Context, info github.Repository, name string) {
	if info.Archived {
		e.note("permissions", name, failedWith(github.ErrArchived, ""))
		return
	}
	repo, client := repoOf(info, name), e.spaces.Hub.Repo(info.ID, info.FullName)
	source, settings := e.settings(ctx, repo)
	e.note("permissions", name, e.permissions(ctx, client, info, source.DefaultSHA))
	e.note("labels", name, e.labels(ctx, client))
	e.note("rules", name, e.rules(ctx, client, source.Settings))
	if !e.note("settings", name, settings) {
		return
	}
	e.note("conventions", name, conventionsOf(source))
	if e.clone(ctx, repo, source); e.RunChecks {
		e.rehearse(ctx, repo, source)
	}
}

// permissions tries all that can be tried without writing. sha is empty if the repository could not be fetched.
func (e *exam) permissions(ctx context.Context, client *github.Client, info github.Repository, sha string) Verdict {
	switch {
	case !info.CanPush:
		return failed("factory's account may not write to it", "give the account the Write role, or the App Contents: read and write")
	case !info.HasIssues:
		return failed("issues are turned off", "turn them on under Settings, General, Features")
	}
	if _, err := client.Labelled(ctx, e.Config.TriggerLabel); err != nil {
		return failedWith(err, retryGitHub)
	}
	if _, _, err := client.PullByHead(ctx, config.RepoSettings{}.Branch(1, 1)); err != nil {
		return failedWith(err, retryGitHub)
	}
	if sha == "" {
		return warning("pushing and CI were not tried", "mend the settings first")
	}
	remote, err := e.spaces.Remote(ctx, repoOf(info, ""))
	if err == nil {
		err = e.spaces.Git.CheckPush(ctx, remote, sha)
	}
	if errors.Is(err, gitwt.ErrAccess) {
		return failed("the token may not push", "grant it Contents: read and write, or the repo scope")
	} else if err != nil {
		return failedWith(err, retryGitHub)
	}
	if _, err := client.Checks(ctx, sha); err != nil {
		return failedWith(err, retryGitHub)
	}
	return ok("can push, and read issues, pull requests and CI")
}

func (e *exam) rules(ctx context.Context, client *github.Client, settings config.RepoSettings) Verdict {
	rules, err := client.BranchRules(ctx, settings.Branch(1, 1))
	ours := settings.Prefix() + "*"
	switch {
	case err != nil:
		return failedWith(err, retryGitHub)
	case rules.Signatures && e.Secrets.SigningKey.IsZero():
		return failed("commits must be signed", "set FACTORY_SIGNING_KEY to an SSH key that factory's account has as a signing key")
	case len(rules.Blocking) > 0: // not a failure, since GitHub does not show who may bypass them
		return warning("rulesets refuse pushes to "+ours+" ("+strings.Join(rules.Blocking, ", ")+"), unless factory may bypass them",
			"exclude "+ours+" from those rulesets, or set another branch_prefix")
	}
	return ok("no ruleset refuses a push to " + ours)
}

// settings fetches the repository and reads it as a stage would.
func (e *exam) settings(ctx context.Context, repo work.Repo) (workspace.Source, Verdict) {
	if e.spaces.Git == nil {
		return workspace.Source{}, failed("the repository was not fetched", "install git")
	}
	source, err := e.spaces.Source(ctx, e.Config, repo)
	stop, badFile := errors.AsType[*work.Stop](err)
	switch {
	case badFile:
		return source, failed(stop.Error(), "correct "+config.RepoFile+" on the default branch")
	case errors.Is(err, gitwt.ErrNoBranch):
		return source, failed(err.Error(), "correct base_branch, or create the branch")
	case err != nil:
		return source, failedWith(err, retryGitHub)
	case len(source.Settings.Checks) == 0:
		return source, warning("there are no checks, so changes are pushed untested",
			"list `checks` in "+config.RepoFile+", or under per_repo")
	}
	return source, ok(fmt.Sprintf("%s and %s, on %s", work.Count(len(source.Settings.Setup), "setup command", "setup commands"),
		work.Count(len(source.Settings.Checks), "check", "checks"), source.BaseBranch))
}
