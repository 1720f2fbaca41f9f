package doctor

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/atelier-works/factory/internal/config"
	"github.com/atelier-works/factory/internal/github"
	"github.com/atelier-works/factory/internal/work"
)

const (
	retryGitHub = "check the network and github.url, then try again"
	// expiresSoon leaves time to replace a token.
	expiresSoon = 14 * 24 * time.Hour
	// perOwner bounds what an examination takes from the quota that a daemon shares.
	perOwner = 10
)

func (e *exam) gitHub(ctx context.Context) Verdict {
	hub, err := e.OpenHub(ctx)
	if err != nil {
		return failedWith(err, "correct `github` in the config, or the credential")
	}
	self, err := hub.Self(ctx)
	if err != nil {
		return failedWith(err, retryGitHub)
	}
	e.spaces.Hub = hub
	detail := fmt.Sprintf("%s at %s", self.Login, e.Config.GitHub.URL)
	if expiry, known := hub.TokenExpiry(); known {
		if detail += "; the token expires on " + expiry.At.Format(time.DateOnly); time.Until(expiry.At) < expiresSoon {
			return warning(detail, "replace it before then")
		}
	}
	return ok(detail)
}

func (e *exam) repositories(ctx context.Context) {
	if len(e.Config.Repos)+len(e.Config.Owners) == 0 {
		e.note("repository", "", warning("none is listed", "run `factory init`, or add --repo OWNER/NAME"))
	}
	for _, name := range e.Config.Repos {
		if info, err := e.spaces.Hub.Lookup(ctx, name); err != nil {
			e.note("permissions", name, failedWith(err, retryGitHub))
		} else {
			e.repository(ctx, info, name)
		}
	}
	if e.SkipOwners {
		return
	}
	for _, owner := range e.Config.Owners {
		sample, verdict := e.owner(ctx, owner)
		e.note("owner", owner.Name+"/*", verdict)
		for _, info := range sample {
			e.repository(ctx, info, strings.ToLower(info.FullName))
		}
	}
}

// owner returns those of an owner's repositories that are to be examined.
func (e *exam) owner(ctx context.Context, entry config.Owner) ([]github.Repository, Verdict) {
	owner, err := e.spaces.Hub.Owner(ctx, entry.Name)
	if err != nil {
		return nil, failedWith(err, retryGitHub)
	}
	if entry.ID != 0 && entry.ID != owner.ID {
		return nil, failed(fmt.Sprintf("the name belongs to account %d, not %d", owner.ID, entry.ID), "correct its name or id in `owners`")
	}
	repos, err := e.spaces.Hub.Repositories(ctx, owner)
	if err != nil {
		return nil, failedWith(err, retryGitHub)
	}
	repos = slices.DeleteFunc(repos, func(repo github.Repository) bool { return repo.Archived })
	detail := work.Count(len(repos), "repository", "repositories")
	if len(repos) == 0 {
		return nil, warning(detail, "give the token access to some")
	}
	repos = slices.DeleteFunc(repos, func(repo github.Repository) bool {
		return slices.Contains(e.Config.Repos, strings.ToLower(repo.FullName))
	})
	if len(repos) > perOwner {
		return repos[:perOwner], ok(fmt.Sprintf("%s, of which %d follow; --repo examines any other", detail, perOwner))
	}
	return repos, ok(detail)
}

func repoOf(info github.Repository, configName string) work.Repo {
	return work.Repo{ID: info.ID, Name: info.FullName, ConfigName: configName}
}
