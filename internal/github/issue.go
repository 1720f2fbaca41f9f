package github

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	gh "github.com/google/go-github/v88/github"

	"github.com/atelier-works/factory/internal/work"
)

// Issue is an issue, or the side of a pull request that is like one.
type Issue struct {
	Number    int       `json:"number"`
	Title     string    `json:"title"`
	Body      string    `json:"body"`
	Author    User      `json:"author"`
	Pull      bool      `json:"pull"`
	Open      bool      `json:"open"`
	Labels    []string  `json:"labels"`
	URL       string    `json:"url"`
	CreatedAt time.Time `json:"created_at"`
	UpdatedAt time.Time `json:"updated_at"`
}

// Snapshot is the issue's text as an item keeps it.
func (i Issue) Snapshot() work.Snapshot {
	return work.Snapshot{Title: i.Title, Body: i.Body, Author: i.Author.Login}
}

func issueFrom(issue *gh.Issue) Issue {
	return Issue{
		Number:    issue.GetNumber(),
		Title:     issue.GetTitle(),
		Body:      issue.GetBody(),
		Author:    userFrom(issue.GetUser()),
		Pull:      issue.GetPullRequestLinks() != nil,
		Open:      issue.GetState() == "open",
		Labels:    convert(issue.Labels, (*gh.Label).GetName),
		URL:       issue.GetHTMLURL(),
		CreatedAt: issue.GetCreatedAt().Time,
		UpdatedAt: issue.GetUpdatedAt().Time,
	}
}

// Issue reads an issue or a pull request afresh.
func (c *Client) Issue(ctx context.Context, number int) (Issue, error) {
	issue, _, err := c.rest().Issues.Get(ctx, c.owner, c.name, number)
	if err := requireComplete(issue.GetNumber() == number, err); err != nil {
		return Issue{}, readError("read "+c.ref(number), err)
	}
	c.hub.masker.Exempt(issue.GetUser().GetLogin())
	return issueFrom(issue), nil
}

// NewIssue is an issue to create.
type NewIssue struct {
	Title, Body string
}

// CreateIssue creates an issue, or returns ErrIssuesOff.
func (c *Client) CreateIssue(ctx context.Context, issue NewIssue) (Issue, error) {
	request := &gh.IssueRequest{Title: &issue.Title, Body: &issue.Body}
	created, _, err := c.rest().Issues.Create(ctx, c.owner, c.name, request)
	if errors.Is(err, ErrGone) {
		err = ErrIssuesOff
	}
	if err := requireComplete(created.GetNumber() != 0, err); err != nil {
		return Issue{}, writeError("create an issue in "+c.FullName(), err)
	}
	return issueFrom(created), nil
}

// CloseIssue closes an issue as completed. Doing so twice is harmless.
func (c *Client) CloseIssue(ctx context.Context, number int) error {
	issue, _, err := c.rest().Issues.Edit(ctx, c.owner, c.name, number, &gh.IssueRequest{State: new("closed"), StateReason: new("completed")})
	return writeError("close "+c.ref(number), requireComplete(issue.GetNumber() == number, err))
}

// OwnIssues is issuesBy for each account that factory has acted as.
func (c *Client) OwnIssues(ctx context.Context, since time.Time) ([]Issue, error) {
	self, err := c.Self(ctx)
	if err != nil {
		return nil, err
	}
	var all []Issue
	for _, account := range append([]User{self.User}, self.Others...) {
		issues, err := c.issuesBy(ctx, account.Login, since)
		if err != nil && (account == self.User || !Invalid(err)) { // GitHub rejects a login that is no more
			return nil, err
		}
		all = append(all, issues...)
	}
	return slices.DeleteFunc(all, func(issue Issue) bool { return !self.Is(issue.Author) }), nil
}

// issuesBy lists the issues, open or closed, that an account created at or after
// a time, oldest first. Pull requests are left out.
func (c *Client) issuesBy(ctx context.Context, login string, since time.Time) ([]Issue, error) {
	since = since.UTC().Truncate(time.Second)
	rest := c.rest()
	all, err := allPages(func(page gh.ListOptions) ([]*gh.Issue, *gh.Response, error) {
		return rest.Issues.ListByRepo(ctx, c.owner, c.name, &gh.IssueListByRepoOptions{
			Creator: login, State: "all", Since: sinceParameter(since), Sort: "created", Direction: "asc", ListOptions: page,
		})
	})
	// GitHub's own filter goes by the time of the last update.
	issues := slices.DeleteFunc(convert(all, issueFrom), func(i Issue) bool { return i.Pull || i.CreatedAt.Before(since) })
	return issues, readError("list the issues of "+login+" in "+c.FullName(), err)
}

// sinceParameter makes a since parameter, which GitHub documents as "after".
func sinceParameter(since time.Time) time.Time {
	if since.IsZero() {
		return since
	}
	return since.Add(-time.Second)
}

// Assign adds an assignee and reports whether GitHub took it. It silently
// ignores one who cannot be assigned, such as an App.
func (c *Client) Assign(ctx context.Context, number int, login string) (bool, error) {
	issue, _, err := c.rest().Issues.AddAssignees(ctx, c.owner, c.name, number, []string{login})
	if err != nil {
		return false, writeError("assign "+c.ref(number), err)
	}
	return slices.ContainsFunc(issue.Assignees, func(u *gh.User) bool { return strings.EqualFold(u.GetLogin(), login) }), nil
}
