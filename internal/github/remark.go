package github

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	gh "github.com/google/go-github/v88/github"
	"github.com/shurcooL/githubv4"
)

// RemarkPlace is one of the three places in which GitHub keeps what people say. Each numbers its own.
type RemarkPlace string

// The places.
const (
	InConversation RemarkPlace = "comment"
	InReview       RemarkPlace = "review"
	InThread       RemarkPlace = "thread"
)

// Remark is a comment, the body of a review, or a comment in a review's thread.
type Remark struct {
	Place    RemarkPlace `json:"place"`
	ID       int64       `json:"id"`
	NodeID   string      `json:"node_id"`   // empty in the conversation
	ThreadID int64       `json:"thread_id"` // the first comment of its thread
	Author   User        `json:"author"`
	Body     string      `json:"body"`
	URL      string      `json:"url"`
	At       time.Time   `json:"at"` // when others could first see it
	// UpdatedAt is known only in the conversation.
	UpdatedAt time.Time `json:"updated_at"`
}

// Remarks lists what was published on an issue or a pull request at or after a time, and the comments
// that were edited since, oldest first. Asking again costs no quota unless the answer has changed.
func (c *Client) Remarks(ctx context.Context, number int, pull bool, since time.Time) ([]Remark, error) {
	// A request that stays the same all day can be a conditional one.
	comments, err := c.Comments(ctx, number, since.Truncate(24*time.Hour))
	if err != nil {
		return nil, err
	}
	remarks := convert(comments, func(m Comment) Remark {
		return Remark{Place: InConversation, ID: m.ID, Author: m.Author, Body: m.Body, URL: m.URL, At: m.CreatedAt, UpdatedAt: m.UpdatedAt}
	})
	if pull {
		reviewed, err := c.reviewRemarks(ctx, number, since)
		if err != nil {
			return nil, readError("read the reviews of "+c.ref(number), err)
		}
		remarks = append(remarks, reviewed...)
	}
	remarks = slices.DeleteFunc(remarks, func(r Remark) bool { return r.At.Before(since) && r.UpdatedAt.Before(since) })
	slices.SortStableFunc(remarks, func(a, b Remark) int { return a.At.Compare(b.At) })
	return remarks, nil
}

// reviewRemarks gives each comment the time of its review, since a comment is hidden until
// its review is submitted. Even a reply in a thread belongs to a review.
func (c *Client) reviewRemarks(ctx context.Context, number int, since time.Time) (remarks []Remark, err error) {
	rest := c.rest()
	reviews, err := allPages(func(page gh.ListOptions) ([]*gh.PullRequestReview, *gh.Response, error) {
		return rest.PullRequests.ListReviews(ctx, c.owner, c.name, number, &page)
	})
	submitted := map[int64]time.Time{}
	for _, review := range reviews {
		if at := review.GetSubmittedAt().Time; review.GetState() != "PENDING" && !at.Before(since) {
			submitted[review.GetID()] = at
			remarks = append(remarks, Remark{
				Place: InReview, ID: review.GetID(), NodeID: review.GetNodeID(),
				Author: userFrom(review.GetUser()), Body: review.GetBody(), URL: review.GetHTMLURL(), At: at,
			})
		}
	}
	if len(submitted) == 0 {
		return nil, err
	}
	comments, err := allPages(func(page gh.ListOptions) ([]*gh.PullRequestComment, *gh.Response, error) {
		return rest.PullRequests.ListComments(ctx, c.owner, c.name, number, &gh.PullRequestListCommentsOptions{ListOptions: page})
	})
	for _, comment := range comments {
		if at, shown := submitted[comment.GetPullRequestReviewID()]; shown {
			remarks = append(remarks, Remark{
				Place: InThread, ID: comment.GetID(), NodeID: comment.GetNodeID(), ThreadID: cmp.Or(comment.GetInReplyTo(), comment.GetID()),
				Author: userFrom(comment.GetUser()), Body: comment.GetBody(), URL: comment.GetHTMLURL(), At: at,
			})
		}
	}
	return remarks, err
}

// Edited reports whether a remark has changed since others could first see it. For a review's, only GraphQL can tell.
func (c *Client) Edited(ctx context.Context, remark Remark) (bool, error) {
	if remark.Place == InConversation {
		return remark.UpdatedAt.After(remark.At), nil
	}
	type editable struct{ LastEditedAt time.Time }
	var query struct {
		Node struct {
			Review  editable `graphql:"... on PullRequestReview"`
			Comment editable `graphql:"... on PullRequestReviewComment"`
		} `graphql:"node(id: $id)"`
	}
	err := c.route().query(ctx, &query, variables{"id": githubv4.ID(remark.NodeID)})
	edited := query.Node.Review.LastEditedAt.After(remark.At) || query.Node.Comment.LastEditedAt.After(remark.At)
	return edited, readError("read the history of "+remark.URL, err)
}

// Acknowledge gives a remark a thumbs-up. Doing so twice is harmless.
func (c *Client) Acknowledge(ctx context.Context, remark Remark) (err error) {
	switch remark.Place {
	case InConversation:
		_, _, err = c.rest().Reactions.CreateIssueCommentReaction(ctx, c.owner, c.name, remark.ID, "+1")
	case InThread:
		_, _, err = c.rest().Reactions.CreatePullRequestCommentReaction(ctx, c.owner, c.name, remark.ID, "+1")
	case InReview: // REST has no reactions to a review
		var mutation struct {
			AddReaction struct {
				Reaction struct{ Content string }
			} `graphql:"addReaction(input: $input)"`
		}
		input := githubv4.AddReactionInput{SubjectID: remark.NodeID, Content: githubv4.ReactionContentThumbsUp}
		err = c.route().mutate(ctx, &mutation, input)
	}
	return writeError(fmt.Sprintf("react to %s %d in %s", remark.Place, remark.ID, c.FullName()), err)
}
