package github

import (
	"context"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"

	gh "github.com/google/go-github/v88/github"
	"github.com/shurcooL/githubv4"
)

// Thread is a conversation on some lines of a pull request.
type Thread struct {
	ID                 string
	Resolved, Outdated bool
	Path               string
	// Line is zero if the thread is outdated or is about the whole file.
	Line int
	// OriginalLine is the line in the commit that was commented on.
	OriginalLine int
	// StartLine and OriginalStartLine begin a range, and are zero for one line.
	StartLine, OriginalStartLine int
	// Left says that the lines are those of the old file.
	Left bool
	// Hunk is the diff that was commented on, from its header to the last line.
	Hunk string
	// Comments is oldest first, and never empty.
	Comments []ReviewComment
}

// ReviewComment is a comment in a thread.
type ReviewComment struct {
	ID        int64
	ReviewID  int64
	Author    User
	Body      string
	URL       string
	CreatedAt time.Time
}

// bigInt is an id that GraphQL sends as a string, because it exceeds 32 bits.
type bigInt int64

func (b *bigInt) UnmarshalJSON(data []byte) error {
	if string(data) == "null" {
		return nil
	}
	id, err := strconv.ParseInt(strings.Trim(string(data), `"`), 10, 64)
	*b = bigInt(id)
	return err
}

type commentPage struct {
	Nodes []struct {
		ID     bigInt `graphql:"fullDatabaseId"`
		Review struct {
			ID bigInt `graphql:"fullDatabaseId"`
		} `graphql:"pullRequestReview"`
		Author           actor
		State, Body, URL string
		DiffHunk         string
		CreatedAt        time.Time
	}
	PageInfo pageInfo
}

type threadNode struct {
	ID                           string
	IsResolved, IsOutdated       bool
	Path, DiffSide               string
	Line, OriginalLine           int
	StartLine, OriginalStartLine int
	Comments                     commentPage `graphql:"comments(first: 100)"`
}

type threadsQuery struct {
	identity
	PullRequest struct {
		Number        int
		ReviewThreads struct {
			Nodes    []threadNode
			PageInfo pageInfo
		} `graphql:"reviewThreads(first: 50, after: $after)"`
	} `graphql:"pullRequest(number: $number)"`
}

// Threads lists all review threads of a pull request with all their comments,
// less those of a review that has not been submitted.
func (c *Client) Threads(ctx context.Context, number int) ([]Thread, error) {
	action := "read the review threads of " + c.ref(number)
	vars := variables{"number": githubv4.Int(number), "after": firstPage()}
	var threads []Thread
	for range maxPages {
		found, err := queryRepository[threadsQuery](ctx, c, vars)
		if err := requireComplete(found.PullRequest.Number == number, err); err != nil {
			return nil, readError(action, err)
		}
		for _, node := range found.PullRequest.ReviewThreads.Nodes {
			comments, err := c.commentsFrom(ctx, node.ID, node.Comments)
			if err != nil {
				return nil, readError(action, err)
			}
			if len(comments) > 0 {
				threads = append(threads, Thread{
					ID: node.ID, Resolved: node.IsResolved, Outdated: node.IsOutdated,
					Path: node.Path, Line: node.Line, OriginalLine: node.OriginalLine, Comments: comments,
					StartLine: node.StartLine, OriginalStartLine: node.OriginalStartLine,
					Left: node.DiffSide == "LEFT", Hunk: node.Comments.Nodes[0].DiffHunk,
				})
			}
		}
		if !found.PullRequest.ReviewThreads.PageInfo.advance(vars, "after") {
			return threads, nil
		}
	}
	return nil, readError(action, errTooManyPages)
}

// ThreadComments lists the comments of one thread. The error is ErrNotFound if it is gone or hidden.
func (c *Client) ThreadComments(ctx context.Context, threadID string) ([]ReviewComment, error) {
	comments, err := c.commentsFrom(ctx, threadID, commentPage{PageInfo: pageInfo{HasNextPage: true}})
	return comments, readError("read a review thread in "+c.FullName(), err)
}

// commentsFrom lists a thread's comments on one page and on those after it.
func (c *Client) commentsFrom(ctx context.Context, threadID string, page commentPage) ([]ReviewComment, error) {
	vars := variables{"id": githubv4.ID(threadID), "after": firstPage()}
	var comments []ReviewComment
	for range maxPages {
		for _, node := range page.Nodes {
			if node.State != "PENDING" {
				comments = append(comments, ReviewComment{
					ID: int64(node.ID), ReviewID: int64(node.Review.ID), Author: node.Author.user(),
					Body: node.Body, URL: node.URL, CreatedAt: node.CreatedAt,
				})
			}
		}
		if !page.PageInfo.advance(vars, "after") {
			return comments, nil
		}
		var query struct {
			Node struct {
				Thread struct {
					ID       string
					Comments commentPage `graphql:"comments(first: 100, after: $after)"`
				} `graphql:"... on PullRequestReviewThread"`
			} `graphql:"node(id: $id)"`
		}
		if err := c.route().query(ctx, &query, vars); err != nil {
			return nil, err
		}
		if query.Node.Thread.ID == "" {
			return nil, errIncomplete
		}
		page = query.Node.Thread.Comments
	}
	return nil, errTooManyPages
}

// Reply answers in a thread. GitHub accepts only the id of its first comment.
func (c *Client) Reply(ctx context.Context, number int, firstCommentID int64, body string) (ReviewComment, error) {
	rest := c.rest()
	path := fmt.Sprintf("repos/%s/pulls/%d/comments/%d/replies", c.FullName(), number, firstCommentID)
	var created gh.PullRequestComment
	req, err := rest.NewRequest(ctx, http.MethodPost, path, &gh.PullRequestComment{Body: &body})
	if err == nil {
		_, err = rest.Do(req, &created)
	}
	if err := requireComplete(created.GetID() != 0, err); err != nil {
		return ReviewComment{}, writeError(fmt.Sprintf("reply to comment %d on %s", firstCommentID, c.ref(number)), err)
	}
	return ReviewComment{
		ID: created.GetID(), ReviewID: created.GetPullRequestReviewID(), Author: userFrom(created.GetUser()),
		Body: created.GetBody(), URL: created.GetHTMLURL(), CreatedAt: created.GetCreatedAt().Time,
	}, nil
}

// ResolveThread marks a thread as resolved. Doing so twice is harmless.
func (c *Client) ResolveThread(ctx context.Context, threadID string) error {
	var mutation struct {
		ResolveReviewThread struct {
			Thread struct{ IsResolved bool }
		} `graphql:"resolveReviewThread(input: $input)"`
	}
	err := c.route().mutate(ctx, &mutation, githubv4.ResolveReviewThreadInput{ThreadID: threadID})
	err = requireComplete(mutation.ResolveReviewThread.Thread.IsResolved, err)
	return writeError("resolve a review thread in "+c.FullName(), err)
}
