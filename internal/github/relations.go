package github

import (
	"context"
	"fmt"
	"net/url"
	"slices"
	"strings"

	gh "github.com/google/go-github/v88/github"

	"github.com/atelier-works/factory/internal/work"
)

// Related is an issue that another is tied to. It may be in any repository.
type Related struct {
	work.IssueRef
	Open bool
	Body string
}

func relatedFrom(issue *gh.Issue) Related {
	related := Related{IssueRef: work.IssueRef{Number: issue.GetNumber()}, Open: issue.GetState() == "open", Body: issue.GetBody()}
	if page, err := url.Parse(issue.GetHTMLURL()); err == nil {
		if path := strings.Split(page.Path, "/"); len(path) >= 4 { // it ends in owner/name/issues/N
			related.Repo = strings.Join(path[len(path)-4:len(path)-2], "/")
		}
	}
	return related
}

func (c *Client) related(ctx context.Context, number int, relation string) ([]Related, error) {
	all, err := listAs[*gh.Issue](ctx, c.route(), fmt.Sprintf("repos/%s/issues/%d/%s", c.FullName(), number, relation))
	return convert(all, relatedFrom), err
}

// BlockedBy lists the issues, open or closed, that GitHub knows to block one. A server without dependencies answers ErrNotFound.
func (c *Client) BlockedBy(ctx context.Context, number int) ([]Related, error) {
	blockers, err := c.related(ctx, number, "dependencies/blocked_by")
	return blockers, readError("list what blocks "+c.ref(number), err)
}

// HasSubIssue reports whether one issue of the repository is a sub-issue of another. A server without sub-issues answers ErrNotFound.
func (c *Client) HasSubIssue(ctx context.Context, parent, number int) (bool, error) {
	children, err := c.related(ctx, parent, "sub_issues")
	has := slices.ContainsFunc(children, func(child Related) bool { return child.Is(work.IssueRef{Repo: c.FullName(), Number: number}) })
	return has, readError("list the sub-issues of "+c.ref(parent), err)
}

// AddSubIssue makes one issue of the repository a sub-issue of another. GitHub rejects one that has a parent already.
func (c *Client) AddSubIssue(ctx context.Context, parent, number int) error {
	child, _, err := c.rest().Issues.Get(ctx, c.owner, c.name, number)
	if err := requireComplete(child.GetID() != 0, err); err != nil {
		return readError("read "+c.ref(number), err)
	}
	_, _, err = c.rest().SubIssue.Add(ctx, c.owner, c.name, int64(parent), gh.SubIssueRequest{SubIssueID: child.GetID()})
	return writeError("add a sub-issue to "+c.ref(parent), err)
}
