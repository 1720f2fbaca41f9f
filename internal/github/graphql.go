package github

import (
	"context"
	"errors"
	"fmt"
	"reflect"

	"github.com/shurcooL/githubv4"
)

// variables has the type that githubv4 asks for.
type variables = map[string]any

func (r *route) graphql() *githubv4.Client {
	r.graph = true
	return githubv4.NewEnterpriseClient(r.hub.graphqlURL, r.client())
}

// query fails if any part of the answer has a fault, but still fills in the other parts.
func (r *route) query(ctx context.Context, query any, vars variables) error {
	return r.firstFault(r.graphql().Query(ctx, query, vars))
}

func (r *route) mutate(ctx context.Context, mutation any, input githubv4.Input) error {
	r.mutation = true
	return r.firstFault(r.graphql().Mutate(ctx, mutation, input, nil))
}

// partialQuery returns the faults of single fields by their aliases. It fails if
// a fault may have touched them all, or says that the query was too heavy.
func (r *route) partialQuery(ctx context.Context, query any, vars variables) (map[string]error, error) {
	r.faults = nil
	err := r.graphql().Query(ctx, query, vars)
	if len(r.faults) == 0 {
		return nil, err
	}
	byField := map[string]error{}
	for _, fault := range r.faults {
		if fault.field == "" || TimedOut(fault.err) {
			return nil, fault.err
		}
		byField[fault.field] = fault.err
	}
	return byField, nil
}

// identity is selected with every repository, to see that its name still leads to it.
type identity struct {
	DatabaseID int64 `graphql:"databaseId"`
}

func (i identity) repositoryID() int64 { return i.DatabaseID }

// selection is a set of a repository's fields that embeds identity.
type selection interface{ repositoryID() int64 }

// queryRepository selects T in the client's repository. A partial answer is an error.
func queryRepository[T selection](ctx context.Context, c *Client, vars variables) (T, error) {
	ask := func() (T, error) {
		var query struct {
			Repository T `graphql:"repository(owner: $owner, name: $name)"`
		}
		owner, name := c.lastKnownName()
		vars["owner"], vars["name"] = githubv4.String(owner), githubv4.String(name)
		err := c.route().query(ctx, &query, vars)
		return query.Repository, err
	}
	found, err := ask()
	if found.repositoryID() == c.id || (err != nil && !errors.Is(err, ErrNotFound)) {
		return found, err
	}
	// The name leads nowhere, or to another repository. The id knows the new one.
	if _, err := c.info(ctx); err != nil {
		return found, err
	}
	if found, err = ask(); err == nil && found.repositoryID() != c.id {
		err = errors.New("the repository is being renamed")
	}
	return found, err
}

// selectEach selects T in many repositories with one query. It returns an answer and a fault for each.
func selectEach[T any](ctx context.Context, via *route, repos []*Client, vars variables) ([]T, []error, error) {
	fields := make([]reflect.StructField, len(repos))
	for i, repo := range repos {
		fields[i] = repositoryField(i, repo, reflect.TypeFor[T](), vars)
	}
	query := reflect.New(reflect.StructOf(fields))
	byAlias, err := via.partialQuery(ctx, query.Interface(), vars)
	if err != nil {
		return nil, nil, err
	}
	answers, faults := make([]T, len(repos)), make([]error, len(repos))
	for i := range repos {
		answers[i], _ = reflect.TypeAssert[T](query.Elem().Field(i))
		faults[i] = byAlias[fmt.Sprint("r", i)]
	}
	return answers, faults, nil
}

// repositoryField selects a repository under the alias r<i>, and adds its name to vars.
// githubv4 derives a query from a struct, so a query for many needs a struct that is built to size.
func repositoryField(i int, repo *Client, selected reflect.Type, vars variables) reflect.StructField {
	owner, name := repo.lastKnownName()
	vars[fmt.Sprint("owner", i)], vars[fmt.Sprint("name", i)] = githubv4.String(owner), githubv4.String(name)
	tag := fmt.Sprintf(`graphql:"r%[1]d: repository(owner: $owner%[1]d, name: $name%[1]d)"`, i)
	return reflect.StructField{Name: fmt.Sprint("R", i), Type: selected, Tag: reflect.StructTag(tag)}
}

// pageInfo says whether a list in GraphQL goes on, and where.
type pageInfo struct {
	HasNextPage bool
	EndCursor   *githubv4.String
}

// advance moves a cursor variable past the page, and reports whether more follow.
func (p pageInfo) advance(vars variables, name string) bool {
	if p.EndCursor != nil {
		vars[name] = p.EndCursor
	}
	return p.HasNextPage
}

func firstPage() *githubv4.String { return nil }
