package github

import (
	"context"

	gh "github.com/google/go-github/v88/github"
)

// OpenPulls lists the open pull requests, oldest first.
func (c *Client) OpenPulls(ctx context.Context) ([]Pull, error) {
	rest := c.rest()
	all, err := allPages(func(page gh.ListOptions) ([]*gh.PullRequest, *gh.Response, error) {
		return rest.PullRequests.List(ctx, c.owner, c.name, &gh.PullRequestListOptions{State: "open", Sort: "created", Direction: "asc", ListOptions: page})
	})
	return convert(all, c.pullFrom), readError("list the open pull requests of "+c.FullName(), err)
}
