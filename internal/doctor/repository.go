package doctor

import (
	"context"
	"errors"
	"fmt"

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
	e.note("writers", name, e.writers(ctx, client))
	e.note("labels", name, e.labels(ctx, client, source.Settings))
	e.note("commands", name, e.commands(ctx, client))
	if !e.Secrets.WebhookSecret.IsZero() {
		e.note("webhook", name, e.webhook(ctx, client))
	}
	for _, verdict := range e.rules(ctx, client, source) {
		e.note("rules", name, verdict)
	}
	for _, verdict := range e.reviewers(ctx, client) {
		e.note("reviewers", name, verdict)
	}
	if source.DefaultSHA != "" {
		e.note("ci", name, e.ci(ctx, client, source.DefaultSHA))
	}
	if !e.note("settings", name, settings) {
		return
	}
	e.note("workflows", name, e.workflows(source.Settings))
	for _, verdict := range e.ownChoices(ctx, source.Settings) {
		e.note("agents", name, verdict)
	}
	e.note("conventions", name, conventionsOf(source))
	e.gitleaks(ctx, repo, source.DefaultSHA)
	usable := source.Settings.Image == "" || e.note("image", name, e.image(ctx, &source))
	if e.clone(ctx, repo, source); e.RunChecks && usable {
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
	return ok("can push, and read issues and pull requests")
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
