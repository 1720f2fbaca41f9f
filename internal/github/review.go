package github

import (
	"context"
	"fmt"
	"slices"
	"time"

	gh "github.com/google/go-github/v88/github"
)

// ReviewState is the verdict of a review.
type ReviewState string

// The verdicts that factory tells from the others, as GitHub spells them.
const (
	ReviewApproved         ReviewState = "APPROVED"
	ReviewChangesRequested ReviewState = "CHANGES_REQUESTED"
	ReviewDismissed        ReviewState = "DISMISSED"
)

// Review is a submitted review. A reply in a thread shows as one with no body.
type Review struct {
	ID          int64
	Author      User
	State       ReviewState
	Body        string
	URL         string
	SubmittedAt time.Time
}

func reviewFrom(review *gh.PullRequestReview) Review {
	return Review{
		ID:          review.GetID(),
		Author:      userFrom(review.GetUser()),
		State:       ReviewState(review.GetState()),
		Body:        review.GetBody(),
		URL:         review.GetHTMLURL(),
		SubmittedAt: review.GetSubmittedAt().Time,
	}
}

// Reviews lists the submitted reviews of a pull request, oldest first.
func (c *Client) Reviews(ctx context.Context, number int) ([]Review, error) {
	rest := c.rest()
	all, err := allPages(func(page gh.ListOptions) ([]*gh.PullRequestReview, *gh.Response, error) {
		return rest.PullRequests.ListReviews(ctx, c.owner, c.name, number, &page)
	})
	// A personal token also sees the review that its owner is still writing.
	reviews := slices.DeleteFunc(convert(all, reviewFrom), func(r Review) bool { return r.State == "PENDING" })
	return reviews, readError("read the reviews of "+c.ref(number), err)
}

// InlineComment is a comment of a new review on some lines of a file as the change leaves it.
type InlineComment struct {
	Path string
	// Line is a line of the file, and the last one of a range.
	Line int
	// StartLine, if above zero and below Line, starts a range in the same hunk.
	StartLine int
	Body      string
}

// NewReview is a review that neither approves nor requests changes.
type NewReview struct {
	// CommitSHA is the commit that was reviewed. It is required, like Body.
	CommitSHA string
	Body      string
	Comments  []InlineComment
}

// CreateReview submits a review. One comment outside the diff fails the whole
// of it with an InvalidError, and nothing is posted.
func (c *Client) CreateReview(ctx context.Context, number int, review NewReview) (Review, error) {
	action := "review " + c.ref(number)
	if review.CommitSHA == "" {
		return Review{}, writeError(action, &InvalidError{Messages: []string{"the review names no commit"}})
	}
	created, _, err := c.rest().PullRequests.CreateReview(ctx, c.owner, c.name, number, &gh.PullRequestReviewRequest{
		CommitID: &review.CommitSHA,
		Body:     &review.Body,
		Event:    new("COMMENT"),
		Comments: convert(review.Comments, InlineComment.draft),
	})
	if rejectedFor(err, "commitoid is not part of the pull request") {
		err = ErrCommitGone
	}
	if err := requireComplete(created.GetID() != 0, err); err != nil {
		return Review{}, writeError(action, err)
	}
	return reviewFrom(created), nil
}

func (c InlineComment) draft() *gh.DraftReviewComment {
	side := "RIGHT"
	draft := &gh.DraftReviewComment{Path: &c.Path, Body: &c.Body, Line: &c.Line, Side: &side}
	if 0 < c.StartLine && c.StartLine < c.Line {
		draft.StartLine, draft.StartSide = &c.StartLine, &side
	}
	return draft
}

// DeleteReviewComment deletes a comment in a thread. One that is gone already
// gives ErrNotFound.
func (c *Client) DeleteReviewComment(ctx context.Context, id int64) error {
	_, err := c.rest().PullRequests.DeleteComment(ctx, c.owner, c.name, id)
	return writeError(fmt.Sprintf("delete review comment %d in %s", id, c.FullName()), err)
}
