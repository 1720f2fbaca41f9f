package doctor

import (
	"context"

	"github.com/atelier-works/factory/internal/github"
	"github.com/atelier-works/factory/internal/work"
)

func (e *exam) writers(ctx context.Context, client *github.Client) Verdict {
	if len(e.Config.AllowedUsers) > 0 {
		return ok("only those in allowed_users are asked about")
	}
	logins, err := client.Writers(ctx)
	switch {
	case github.Denied(err):
		return warning("the token may not list who can write, so a long conversation costs a request for each person in it",
			"make its account a member of the organisation, with Members: read or the read:org scope, or set allowed_users")
	case err != nil:
		return failedWith(err, retryGitHub)
	}
	return ok(work.Count(len(logins), "account", "accounts") + " may write, and so start and approve work")
}
