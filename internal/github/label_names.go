package github

import (
	"cmp"
	"context"
	"fmt"
)

// labelPage costs one point for fifty repositories.
type labelPage struct {
	identity
	Labels struct {
		Nodes    []struct{ Name string }
		PageInfo struct{ HasNextPage bool }
	} `graphql:"labels(first: 100)"`
}

// LabelNames reads which labels the repositories have, by id, in batches like those of Sweep.
// One that could not be read is left out, and the others are returned beside any error.
func (h *Hub) LabelNames(ctx context.Context, repos []*Client) (names map[int64][]string, failure error) {
	names = map[int64][]string{}
	for key, batch := range h.byReadingKey(repos) {
		pages, faults, err := selectEach[labelPage](ctx, &route{hub: h, key: key}, batch, variables{})
		failure = cmp.Or(failure, readError(fmt.Sprintf("list the labels of %d repositories", len(batch)), err))
		for i, page := range pages {
			switch repo := batch[i]; {
			case faults[i] != nil || page.repositoryID() != repo.id:
			case !page.Labels.PageInfo.HasNextPage:
				names[repo.id] = convert(page.Labels.Nodes, func(label struct{ Name string }) string { return label.Name })
			default:
				if all, err := repo.LabelNames(ctx); err == nil {
					names[repo.id] = all
				}
			}
		}
	}
	return names, failure
}

// LabelNames is the names of Labels.
func (c *Client) LabelNames(ctx context.Context) ([]string, error) {
	labels, err := c.Labels(ctx)
	return convert(labels, func(label Label) string { return label.Name }), err
}
