package fault

import (
	"context"
	"slices"

	"github.com/atelier-works/factory/internal/notify"
	"github.com/atelier-works/factory/internal/pause"
	"github.com/atelier-works/factory/internal/work"
)

const repositoryFailing = "repository_failing"

// announceUnavailable raises the notice about a lasting fault of GitHub. It reports an outage
// only if no other repository is being served.
func (c *Classifier) announceUnavailable(ctx context.Context, runID int64, cause error) error {
	extent, err := c.DB.ExtentOfFault(ctx, runID)
	if err != nil {
		return err
	}
	notice := notify.Notice{Code: pause.GitHubDownNotice, Title: "GitHub is unavailable", Message: lastAnswer(cause), Next: "Work waits and goes on by itself."}
	if extent.OthersAreServed {
		if extent.RepoName != "" {
			return c.FailsFor(ctx, extent.RepoName, cause)
		}
		// A schedule works for all repositories, and has probably met the one that is known to fail.
		if failing, err := c.DB.StandingNoticeSubjects(ctx, repositoryFailing); err != nil || len(failing) > 0 {
			return err
		}
		notice.Title, notice.Next = "Some requests to GitHub keep failing", "They are tried again, and other work goes on."
	}
	return c.Notifier.RaiseNow(ctx, notice)
}

// FailsFor says that GitHub keeps failing for one repository or owner, while it answers for others.
func (c *Classifier) FailsFor(ctx context.Context, name string, cause error) error {
	return c.Notifier.RaiseNow(ctx, notify.Notice{
		Code: repositoryFailing, Subject: name, Title: "GitHub keeps failing for " + name, Message: lastAnswer(cause),
		Next: "Its work waits and goes on by itself. It holds up no other repository.",
	})
}

func (c *Classifier) clearFailing(ctx context.Context, inDoubt []string) error {
	names, err := c.DB.NoticeSubjectsWithoutWaits(ctx, repositoryFailing, string(githubBack))
	for _, name := range names {
		if err == nil && !slices.Contains(inDoubt, name) {
			err = c.Notifier.ClearNow(ctx, repositoryFailing, name, "Nothing in "+name+" waits for GitHub any more")
		}
	}
	return err
}

func lastAnswer(cause error) string { return work.Sentence("The last answer: " + cause.Error()) }
