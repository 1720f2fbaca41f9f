package github

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"slices"
	"strings"

	gh "github.com/google/go-github/v62/github"

	"github.com/atelier-works/factory/internal/secret"
)

// Repository is what factory needs to know of one.
type Repository struct {
	ID            int64
	FullName      string
	OwnerID       int64
	DefaultBranch string
	Archived      bool
	HasIssues     bool
	Private       bool
	// CanPush is about factory's account. A token may be narrower than its account.
	CanPush bool
}

func (r *route) repositoryFrom(repo *gh.Repository) Repository {
	canPush := repo.GetPermissions()["push"]
	if r.key.installation != nil {
		// An App's rights are its token's; the repository does not show them.
		canPush = r.key.installation.held().canPush
	}
	return Repository{
		ID:            repo.GetID(),
		FullName:      repo.GetFullName(),
		OwnerID:       repo.GetOwner().GetID(),
		DefaultBranch: repo.GetDefaultBranch(),
		Archived:      repo.GetArchived(),
		HasIssues:     repo.GetHasIssues(),
		Private:       repo.GetPrivate(),
		CanPush:       canPush,
	}
}

// Lookup finds the repository that has the name today, or that last had it.
// Keep its id: the name may later come to mean another repository.
func (h *Hub) Lookup(ctx context.Context, fullName string) (Repository, error) {
	owner, name, _ := strings.Cut(fullName, "/")
	if !segment(owner) || !segment(name) {
		return Repository{}, fmt.Errorf("look up %q, which should be owner/name: %w", fullName, ErrNotFound)
	}
	via := h.route(owner)
	via.uncached = true
	repo, _, err := via.rest().Repositories.Get(ctx, url.PathEscape(owner), url.PathEscape(name))
	if err := answered(repo.GetID() != 0, err); err != nil {
		return Repository{}, readError("look up "+fullName, err)
	}
	return via.repositoryFrom(repo), nil
}

// segment reports whether text, once escaped, stays one part of a path.
func segment(text string) bool { return text != "" && text != "." && text != ".." }

// Info reads the repository afresh, under whatever name it has today.
func (c *Client) Info(ctx context.Context) (Repository, error) {
	repo, err := c.info(ctx)
	return repo, readError("read "+c.FullName(), err)
}

func (c *Client) info(ctx context.Context) (Repository, error) {
	via := c.route()
	repo, _, err := via.rest().Repositories.Get(ctx, c.owner, c.name)
	if err != nil {
		return Repository{}, err
	}
	if repo.GetID() != c.id {
		return Repository{}, fmt.Errorf("the answer is about repository %d, not %d", repo.GetID(), c.id)
	}
	c.noteName(repo.GetFullName())
	return via.repositoryFrom(repo), nil
}

// Remote is where git fetches and pushes.
type Remote struct {
	// URL holds no credential.
	URL string
	// Repository is the reading from which the address was made.
	Repository Repository
	// Token is the password of the user x-access-token.
	Token secret.Value
}

// Remote returns the repository's git address and a token that lasts at least
// ten minutes. Git knows only names, so ask again before each fetch and push.
func (c *Client) Remote(ctx context.Context) (Remote, error) {
	repo, err := c.Info(ctx)
	if err != nil {
		return Remote{}, err
	}
	token, err := c.key().token(ctx)
	if err != nil {
		return Remote{}, readError("get a token for "+c.FullName(), err)
	}
	return Remote{URL: c.hub.web.String() + "/" + repo.FullName + ".git", Repository: repo, Token: token}, nil
}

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
