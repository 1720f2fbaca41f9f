package github

import (
	"context"
	"fmt"
	"slices"
	"time"

	gh "github.com/google/go-github/v88/github"
)

// Comment is a comment in the conversation of an issue or a pull request.
type Comment struct {
	ID                   int64
	Author               User
	Body                 string
	URL                  string
	CreatedAt, UpdatedAt time.Time
}

func commentFrom(comment *gh.IssueComment) Comment {
	return Comment{
		ID:        comment.GetID(),
		Author:    userFrom(comment.GetUser()),
		Body:      comment.GetBody(),
		URL:       comment.GetHTMLURL(),
		CreatedAt: comment.GetCreatedAt().Time,
		UpdatedAt: comment.GetUpdatedAt().Time,
	}
}

// Comments lists the comments written or edited at or after since, oldest
// first. The zero time gives them all.
func (c *Client) Comments(ctx context.Context, number int, since time.Time) ([]Comment, error) {
	action := "read the comments of " + c.ref(number)
	// go-github takes number 0 to mean the comments of every issue.
	if number <= 0 {
		return nil, readError(action, ErrNotFound)
	}
	since = since.UTC().Truncate(time.Second)
	rest := c.rest()
	all, err := allPages(func(page gh.ListOptions) ([]*gh.IssueComment, *gh.Response, error) {
		opts := &gh.IssueListCommentsOptions{ListOptions: page}
		if !since.IsZero() {
			opts.Since = new(sinceParameter(since))
		}
		return rest.Issues.ListComments(ctx, c.owner, c.name, number, opts)
	})
	comments := slices.DeleteFunc(convert(all, commentFrom), func(c Comment) bool { return c.UpdatedAt.Before(since) })
	return comments, readError(action, err)
}

// CreateComment comments on an issue or a pull request.
func (c *Client) CreateComment(ctx context.Context, number int, body string) (Comment, error) {
	created, _, err := c.rest().Issues.CreateComment(ctx, c.owner, c.name, number, &gh.IssueComment{Body: &body})
	if err := requireComplete(created.GetID() != 0, err); err != nil {
		return Comment{}, writeError("comment on "+c.ref(number), err)
	}
	return commentFrom(created), nil
}

// DeleteComment deletes a comment. One that is gone already gives ErrNotFound.
func (c *Client) DeleteComment(ctx context.Context, id int64) error {
	_, err := c.rest().Issues.DeleteComment(ctx, c.owner, c.name, id)
	return writeError(fmt.Sprintf("delete comment %d in %s", id, c.FullName()), err)
}

// EditComment replaces the body of a comment. One that was deleted gives ErrNotFound.
func (c *Client) EditComment(ctx context.Context, id int64, body string) error {
	_, _, err := c.rest().Issues.EditComment(ctx, c.owner, c.name, id, &gh.IssueComment{Body: &body})
	return writeError(fmt.Sprintf("edit comment %d in %s", id, c.FullName()), err)
}
