package github

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"reflect"

	"github.com/shurcooL/githubv4"
)

// variables has the type that githubv4 asks for.
type variables = map[string]any

// fieldError is a classified fault of one top-level field, or of the whole query.
type fieldError struct {
	field string
	err   error
}

func (r *route) graphql() *githubv4.Client {
	r.graph = true
	return githubv4.NewEnterpriseClient(r.hub.graphqlURL, r.client())
}

// noteFaults keeps an answer's errors, and fails it if it has no data to offer.
func (r *route) noteFaults(body []byte, header http.Header) error {
	var answer struct {
		Data   *struct{}    `json:"data"`
		Errors []graphFault `json:"errors"`
	}
	if err := json.Unmarshal(body, &answer); err != nil {
		return unavailable(err, r.mutation)
	}
	r.faults = nil
	for _, fault := range answer.Errors {
		err := r.classifyFault(fault, header)
		if is[*RateLimitError](err) {
			return err
		}
		r.faults = append(r.faults, fieldError{field: fault.field(), err: err})
	}
	if answer.Data != nil {
		return nil
	}
	err := r.firstFault(unavailable(errors.New("the answer has no data"), r.mutation))
	r.faults = nil
	return err
}

// firstFault prefers the classified fault to githubv4's own account of it.
func (r *route) firstFault(err error) error {
	if len(r.faults) > 0 {
		return r.faults[0].err
	}
	return err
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
		via := c.route()
		err := via.graphql().Query(ctx, &query, vars)
		return query.Repository, via.firstFault(err)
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
	// githubv4 derives a query from a struct, so aliases need one built to size.
	fields := make([]reflect.StructField, len(repos))
	for i, repo := range repos {
		owner, name := repo.lastKnownName()
		vars[fmt.Sprint("owner", i)], vars[fmt.Sprint("name", i)] = githubv4.String(owner), githubv4.String(name)
		fields[i] = reflect.StructField{
			Name: fmt.Sprint("R", i),
			Type: reflect.TypeFor[T](),
			Tag:  reflect.StructTag(fmt.Sprintf(`graphql:"r%[1]d: repository(owner: $owner%[1]d, name: $name%[1]d)"`, i)),
		}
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
