package github

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"strings"

	gh "github.com/google/go-github/v88/github"
)

// Label is one of a repository's labels.
type Label struct {
	Name string
	// Color is six hexadecimal digits.
	Color       string
	Description string
}

// Labels lists the repository's labels.
func (c *Client) Labels(ctx context.Context) ([]Label, error) {
	rest := c.rest()
	all, err := allPages(func(page gh.ListOptions) ([]*gh.Label, *gh.Response, error) {
		return rest.Issues.ListLabels(ctx, c.owner, c.name, &page)
	})
	labels := convert(all, func(l *gh.Label) Label {
		return Label{Name: l.GetName(), Color: l.GetColor(), Description: l.GetDescription()}
	})
	return labels, readError("list the labels of "+c.FullName(), err)
}

// CreateLabel adds a label to the repository, or returns ErrLabelExists.
func (c *Client) CreateLabel(ctx context.Context, label Label) error {
	request := &gh.Label{Name: &label.Name, Description: &label.Description}
	if color := strings.TrimPrefix(label.Color, "#"); color != "" {
		request.Color = &color
	}
	_, _, err := c.rest().Issues.CreateLabel(ctx, c.owner, c.name, request)
	if rejectedFor(err, "already_exists") {
		err = ErrLabelExists
	}
	return writeError(fmt.Sprintf("create the label %q in %s", label.Name, c.FullName()), err)
}

// RemoveLabel takes a label off an issue or a pull request, or returns ErrLabelAbsent.
func (c *Client) RemoveLabel(ctx context.Context, number int, name string) error {
	action := fmt.Sprintf("remove the label %q from %s", name, c.ref(number))
	// Without a last segment, the request would remove every label.
	if !isPathSegment(name) {
		return writeError(action, &InvalidError{Messages: []string{"the name cannot be part of a URL; rename the label"}})
	}
	_, err := c.rest().Issues.RemoveLabelForIssue(ctx, c.owner, c.name, number, url.PathEscape(name))
	return writeError(action, err)
}

// labelPage costs one point for fifty repositories.
type labelPage struct {
	identity
	Labels struct {
		Nodes    labelNodes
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
				names[repo.id] = page.Labels.Nodes.names()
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

// labelNodes is a list of labels in an answer of REST or GraphQL.
type labelNodes []struct{ Name string }

func (nodes labelNodes) names() (names []string) {
	for _, node := range nodes {
		names = append(names, node.Name)
	}
	return names
}
