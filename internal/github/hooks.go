package github

import (
	"context"
	"slices"

	gh "github.com/google/go-github/v88/github"
)

// Hook is one of a repository's own webhooks.
type Hook struct {
	URL    string
	Active bool
	Events []string
}

// Hooks lists a repository's webhooks, which takes an administrator. Those of its organisation or of an App are not among them.
func (c *Client) Hooks(ctx context.Context) ([]Hook, error) {
	rest := c.rest()
	all, err := allPages(func(page gh.ListOptions) ([]*gh.Hook, *gh.Response, error) {
		return rest.Repositories.ListHooks(ctx, c.owner, c.name, &page)
	})
	return convert(all, func(hook *gh.Hook) Hook {
		return Hook{URL: hook.GetConfig().GetURL(), Active: hook.GetActive(), Events: hook.Events}
	}), readError("list the webhooks of "+c.FullName(), err)
}

// Lacks lists the events that factory takes and the hook does not send.
func (h Hook) Lacks() []string {
	return slices.DeleteFunc(slices.Clone(issueEvents), func(event string) bool {
		return slices.Contains(h.Events, event) || slices.Contains(h.Events, "*")
	})
}
