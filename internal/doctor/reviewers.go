package doctor

import (
	"context"
	"strings"

	"github.com/atelier-works/factory/internal/github"
)

// reviewers has a warning for each entry of review.reviewers that GitHub would not ask, and nothing if there is no entry.
func (e *exam) reviewers(ctx context.Context, client *github.Client) (found []Verdict) {
	reviewers := e.Config.Review.Reviewers
	for _, name := range reviewers {
		examine := person
		if strings.Contains(name, "/") {
			examine = team
		}
		if verdict := examine(ctx, client, name); verdict.Status != OK {
			found = append(found, verdict)
		}
	}
	if len(found) == 0 && len(reviewers) > 0 {
		return []Verdict{ok(strings.Join(reviewers, ", ") + " can be asked")}
	}
	return found
}

func team(ctx context.Context, client *github.Client, name string) Verdict {
	switch hasAccess, err := client.TeamHasAccess(ctx, name); {
	case github.Forbidden(err):
		return warning("the token may not read the team "+name+", and so may be unable to ask it",
			"grant it the organisation's Members: read, or the read:org scope")
	case err != nil:
		return failedWith(err, retryGitHub)
	case !hasAccess:
		return warning("the team "+name+" does not exist, is hidden from the token, or has no access to the repository",
			"correct review.reviewers, add the team to the repository, or grant the token Members: read")
	}
	return ok("")
}

func person(ctx context.Context, client *github.Client, login string) Verdict {
	self, err := client.Self(ctx)
	if err != nil {
		return failedWith(err, retryGitHub)
	}
	if strings.EqualFold(self.Login, login) {
		return warning(login+" is factory's own account, which cannot review its pull requests", "name someone else in review.reviewers")
	}
	switch permission, err := client.Permission(ctx, login); {
	case err != nil:
		return failedWith(err, retryGitHub)
	case !permission.Read:
		return warning(login+" does not exist, or has no access to the repository", "correct review.reviewers, or add them as a collaborator")
	case !permission.Write: // in a public repository, everyone reads
		return warning(login+" may not write to the repository, so can be asked only as a collaborator, and their approval counts for no rule",
			"give them the Write role, or correct review.reviewers")
	}
	return ok("")
}
