package post

import (
	"context"

	"github.com/atelier-works/factory/internal/github"
	"github.com/atelier-works/factory/internal/work"
)

// StillOpen cancels the work on an issue or a pull request that was closed or merged.
// A poll does the same, but may come after the write.
func StillOpen(repo *github.Client, number int) func(context.Context) error {
	return func(ctx context.Context) error {
		issue, err := repo.Issue(ctx, number)
		if err == nil && !issue.Open {
			return &work.Stop{Status: work.Cancelled, Reason: work.Closed}
		}
		return err
	}
}

// whileAtWork is StillOpen for an active item. What an item that has ended
// posts, such as the link to an issue that it proposed, is of use after a merge too.
func whileAtWork(repo *github.Client, it work.Item) func(context.Context) error {
	if !it.Status.Active() {
		return nil
	}
	return StillOpen(repo, it.Number)
}
