package github

import (
	"context"
	"fmt"

	gh "github.com/google/go-github/v88/github"
)

const (
	pageSize = 100
	// maxPages ends a listing that would not end by itself.
	maxPages = 500
)

var errTooManyPages = fmt.Errorf("the list goes on beyond %d pages", maxPages)

// allPages returns every entry, or none.
func allPages[T any](fetch func(gh.ListOptions) ([]T, *gh.Response, error)) ([]T, error) {
	var all []T
	for number := 1; number <= maxPages; number++ {
		entries, resp, err := fetch(gh.ListOptions{Page: number, PerPage: pageSize})
		if err != nil {
			return nil, err
		}
		all = append(all, entries...)
		// A full page keeps its ETag when another starts after it, so its
		// cached links cannot be trusted to show the end.
		if !hasNext(resp) && len(entries) < pageSize {
			return all, nil
		}
	}
	return nil, errTooManyPages
}

// listAs reads every page of a path of REST into a type of factory's own. The path has no query.
func listAs[T any](ctx context.Context, via *route, path string, opts ...gh.RequestOption) ([]T, error) {
	return allPages(func(page gh.ListOptions) ([]T, *gh.Response, error) {
		return getAs[[]T](ctx, via, path+pageQuery(page), opts...)
	})
}

func pageQuery(page gh.ListOptions) string {
	return fmt.Sprintf("?per_page=%d&page=%d", page.PerPage, page.Page)
}

func hasNext(resp *gh.Response) bool { return resp.NextPage != 0 || resp.After != "" }

func convert[From, To any](from []From, one func(From) To) []To {
	var to []To
	for _, entry := range from {
		to = append(to, one(entry))
	}
	return to
}
