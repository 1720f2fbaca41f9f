package github

import (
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
	if !isPathSegment(login) {
		return Owner{}, fmt.Errorf("look up the owner %q: %w", login, ErrNotFound)
	}
	user, _, err := h.route(login).rest().Users.Get(ctx, url.PathEscape(login))
	if err := requireComplete(user.GetID() != 0, err); err != nil {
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
	all, err := allPages(func(page gh.ListOptions) ([]Repository, *gh.Response, error) {
		repos, resp, err := via.repositoryPage(ctx, owner, page)
		return convert(repos, via.repositoryFrom), resp, err
	})
	all = slices.DeleteFunc(all, func(repo Repository) bool { return repo.OwnerID != owner.ID })
	return all, readError("list the repositories of "+owner.Login, err)
}

// repositoryPage sorts oldest first, so that a new repository shifts no page.
func (r *route) repositoryPage(ctx context.Context, owner Owner, page gh.ListOptions) ([]repositoryRow, *gh.Response, error) {
	const oldestFirst = "&sort=created&direction=asc"
	query := pageQuery(page)
	switch {
	case r.key.installation != nil:
		list, resp, err := getAs[struct {
			Total        *int            `json:"total_count"`
			Repositories []repositoryRow `json:"repositories"`
		}](ctx, r, "installation/repositories"+query)
		return list.Repositories, resp, requireComplete(list.Total != nil, err)
	case owner.Organization:
		return getAs[[]repositoryRow](ctx, r, "orgs/"+url.PathEscape(owner.Login)+"/repos"+query+"&type=all"+oldestFirst)
	default:
		return getAs[[]repositoryRow](ctx, r, "user/repos"+query+"&affiliation=owner,collaborator"+oldestFirst)
	}
}
