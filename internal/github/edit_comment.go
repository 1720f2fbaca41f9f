package github

import (
	"context"
	"fmt"

	gh "github.com/google/go-github/v88/github"
)

// EditComment replaces the body of a comment. One that was deleted gives ErrNotFound.
func (c *Client) EditComment(ctx context.Context, id int64, body string) error {
	_, _, err := c.rest().Issues.EditComment(ctx, c.owner, c.name, id, &gh.IssueComment{Body: &body})
	return writeError(fmt.Sprintf("edit comment %d in %s", id, c.FullName()), err)
}
