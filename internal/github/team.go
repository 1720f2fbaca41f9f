package github

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"strings"
)

// TeamHasAccess reports whether a team, given as org/slug, exists and has access to the repository,
// without which it cannot be asked for a review. A token that may not read teams gets a ForbiddenError.
func (c *Client) TeamHasAccess(ctx context.Context, team string) (bool, error) {
	org, slug, _ := strings.Cut(team, "/")
	if !isPathSegment(org) || !isPathSegment(slug) {
		return false, nil
	}
	owner, name := c.lastKnownName()
	_, _, err := c.hub.route(c.owner).rest().Teams.IsTeamRepoBySlug(ctx, url.PathEscape(org), url.PathEscape(slug), owner, name)
	if errors.Is(err, ErrNotFound) {
		return false, nil
	}
	return err == nil, readError(fmt.Sprintf("read the access of %s to %s", team, c.FullName()), err)
}
