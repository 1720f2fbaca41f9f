package github

import (
	"context"
	"fmt"
	"net/url"
	"slices"
	"strings"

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

// repositoryRow decodes no more than factory needs, so that an odd field of one repository cannot fail a listing.
type repositoryRow struct {
	ID            int64               `json:"id"`
	FullName      string              `json:"full_name"`
	Owner         struct{ ID int64 }  `json:"owner"`
	DefaultBranch string              `json:"default_branch"`
	Archived      bool                `json:"archived"`
	HasIssues     bool                `json:"has_issues"`
	Private       bool                `json:"private"`
	Permissions   struct{ Push bool } `json:"permissions"`
}

func (r *route) repositoryFrom(row repositoryRow) Repository {
	r.hub.masker.Exempt(row.FullName, row.DefaultBranch)
	canPush := row.Permissions.Push
	if r.key.installation != nil {
		// An App's rights are its token's; the repository does not show them.
		canPush = r.key.installation.held().canPush
	}
	return Repository{
		ID: row.ID, FullName: row.FullName, OwnerID: row.Owner.ID, DefaultBranch: row.DefaultBranch,
		Archived: row.Archived, HasIssues: row.HasIssues, Private: row.Private, CanPush: canPush,
	}
}

// Lookup finds the repository that has the name today, or that last had it.
// Keep its id: the name may later come to mean another repository.
func (h *Hub) Lookup(ctx context.Context, fullName string) (Repository, error) {
	owner, name, _ := strings.Cut(fullName, "/")
	if !isPathSegment(owner) || !isPathSegment(name) {
		return Repository{}, fmt.Errorf("look up %q, which should be owner/name: %w", fullName, ErrNotFound)
	}
	via := h.route(owner)
	via.uncached = true
	repo, _, err := getAs[repositoryRow](ctx, via, "repos/"+url.PathEscape(owner)+"/"+url.PathEscape(name))
	if err := requireComplete(repo.ID != 0, err); err != nil {
		return Repository{}, readError("look up "+fullName, err)
	}
	return via.repositoryFrom(repo), nil
}

// isPathSegment reports whether text, once escaped, stays one part of a path.
func isPathSegment(text string) bool { return text != "" && text != "." && text != ".." }

// Info reads the repository afresh, under whatever name it has today.
func (c *Client) Info(ctx context.Context) (Repository, error) {
	repo, err := c.info(ctx)
	return repo, readError("read "+c.FullName(), err)
}

func (c *Client) info(ctx context.Context) (Repository, error) {
	via := c.route()
	repo, _, err := getAs[repositoryRow](ctx, via, "repos/"+c.FullName())
	if err != nil {
		return Repository{}, err
	}
	if repo.ID != c.id {
		return Repository{}, fmt.Errorf("the answer is about repository %d, not %d", repo.ID, c.id)
	}
	c.noteName(repo.FullName)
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

// lookupBatch is large because the fields cost GitHub next to nothing.
const lookupBatch = 100

// RepositoryName is what a name leads to.
type RepositoryName struct {
	ID       int64  `graphql:"databaseId"`
	FullName string `graphql:"nameWithOwner"`
	Archived bool   `graphql:"isArchived"`
}

// LookupAll is Lookup for many names of one owner, at a point for each hundred.
// A name that leads nowhere, or whose answer is faulty, has the zero Named.
func (h *Hub) LookupAll(ctx context.Context, owner string, fullNames []string) ([]RepositoryName, error) {
	var all []RepositoryName
	for names := range slices.Chunk(fullNames, lookupBatch) {
		repos := convert(names, func(name string) *Client { return h.Repo(0, name) })
		found, faults, err := selectEach[RepositoryName](ctx, h.route(owner), repos, variables{})
		if err != nil {
			return nil, readError(fmt.Sprintf("look up %d repositories of %s", len(names), owner), err)
		}
		for i, fault := range faults {
			if fault != nil {
				found[i] = RepositoryName{}
			}
			h.masker.Exempt(found[i].FullName)
		}
		all = append(all, found...)
	}
	return all, nil
}
