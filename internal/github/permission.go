package github

import (
	"context"
	"errors"
	"fmt"
	"net/url"

	gh "github.com/google/go-github/v88/github"
)

// Permission is what a user may do in a repository. Everyone may read a public one.
type Permission struct {
	Read, Write bool
	AccountID   int64 // of whoever has the login now; 0 if nobody does
}

// Permission returns a user's permission. An unknown or absent user has none.
func (c *Client) Permission(ctx context.Context, login string) (Permission, error) {
	if login == "" {
		return Permission{}, nil
	}
	c.hub.masker.Exempt(login)
	level, _, err := c.rest().Repositories.GetPermissionLevel(ctx, c.owner, c.name, url.PathEscape(login))
	err = requireComplete(level.GetPermission() != "", err)
	if errors.Is(err, ErrNotFound) {
		// A repository that the token has lost sight of answers the same.
		_, err = c.info(ctx)
	}
	if err != nil {
		return Permission{}, readError(fmt.Sprintf("read the permission of %s in %s", login, c.FullName()), err)
	}
	// GitHub folds maintain into write, and triage into read.
	write := level.GetPermission() == "admin" || level.GetPermission() == "write"
	return Permission{Read: write || level.GetPermission() == "read", Write: write, AccountID: level.GetUser().GetID()}, nil
}

// Writers lists the logins of everyone who may write, also through a team or the organisation.
// GitHub denies it to some tokens that may ask about one user at a time.
func (c *Client) Writers(ctx context.Context) ([]string, error) {
	rest := c.rest()
	users, err := allPages(func(page gh.ListOptions) ([]*gh.User, *gh.Response, error) {
		return rest.Repositories.ListCollaborators(ctx, c.owner, c.name, &gh.ListCollaboratorsOptions{Permission: "push", ListOptions: page})
	})
	return convert(users, (*gh.User).GetLogin), readError("list who may write to "+c.FullName(), err)
}
