package doctor

import (
	"context"
	"strings"

	"github.com/atelier-works/factory/internal/github"
)

func (e *exam) ci(ctx context.Context, client *github.Client, sha string) Verdict {
	can, err := client.CIAccess(ctx, sha)
	if err != nil {
		return failedWith(err, retryGitHub)
	}
	if !can.CheckRuns && !can.Actions {
		return failed("neither check runs nor Actions can be read", "grant the token actions=read or checks=read")
	}
	var unread, remedies []string
	miss := func(readable bool, what, remedy string) {
		if !readable {
			unread, remedies = append(unread, what), append(remedies, remedy)
		}
	}
	miss(can.Actions, "Actions, so no job is rerun and no log is read", "grant it Actions: read and write")
	miss(can.Statuses, "commit statuses", "grant it Commit statuses: read")
	miss(can.CheckRuns, "check runs, so other Apps' checks are neither named nor repaired",
		"if there are such checks, use a classic token or an App with Checks: read")
	if len(unread) > 0 {
		return warning("the token cannot read "+strings.Join(unread, "; nor "), strings.Join(remedies, "; "))
	}
	return ok("can read check runs, commit statuses and Actions")
}
