package github

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"slices"

	gh "github.com/google/go-github/v88/github"
)

// Owner is an organisation or a user.
type Owner struct {
	ID           int64
	Login        string
	Organization bool
}

// Owner finds the owner that has the login today.
func (h *Hub) Owner(ctx context.Context, login string) (Owner, error) {
	if !segment(login) {
		return Owner{}, fmt.Errorf("look up the owner %q: %w", login, ErrNotFound)
	}
	user, _, err := h.route(login).rest().Users.Get(ctx, url.PathEscape(login))
	if err := answered(user.GetID() != 0, err); err != nil {
		return Owner{}, readError("look up the owner "+login, err)
	}
	return Owner{ID: user.GetID(), Login: user.GetLogin(), Organization: user.GetType() == "Organization"}, nil
}

// Repositories lists an owner's repositories, archived ones included: of an
// organisation those that the token sees, of a user those that the account owns
// or collaborates on, and for an App those that it is installed in.
func (h *Hub) Repositories(ctx context.Context, owner Owner) ([]Repository, error) {
	via := h.route(owner.Login)
	via.uncached = true // a few of these pages would push everything else out
	rest := via.rest()
	all, err := allPages(func(page gh.ListOptions) ([]Repository, *gh.Response, error) {
		repos, resp, err := repositoryPage(ctx, rest, owner, via.key.installation != nil, page)
		return convert(repos, via.repositoryFrom), resp, err
	})
	all = slices.DeleteFunc(all, func(repo Repository) bool { return repo.OwnerID != owner.ID })
	return all, readError("list the repositories of "+owner.Login, err)
}

// repositoryPage sorts oldest first, so that a new repository shifts no page.
func repositoryPage(
	ctx context.Context, rest *gh.Client, owner Owner, asApp bool, page gh.ListOptions,
) ([]*gh.Repository, *gh.Response, error) {
	switch {
	case asApp:
		list, resp, err := rest.Apps.ListRepos(ctx, &page)
		if err != nil || list.TotalCount == nil {
			return nil, nil, cmp.Or(err, errHollow)
		}
		return list.Repositories, resp, nil
	case owner.Organization:
		return rest.Repositories.ListByOrg(ctx, owner.Login,
			&gh.RepositoryListByOrgOptions{Type: "all", Sort: "created", Direction: "asc", ListOptions: page})
	default:
		return rest.Repositories.ListByAuthenticatedUser(ctx, &gh.RepositoryListByAuthenticatedUserOptions{
			Affiliation: "owner,collaborator", Sort: "created", Direction: "asc", ListOptions: page,
		})
	}
}
