package github

import (
	"strconv"
	"time"
)

type threadNode struct {
	Typename, ID, Path           string
	IsResolved, IsOutdated       bool
	Line                         *int
	OriginalLine                 int
	StartLine, OriginalStartLine *int
	DiffSide                     string
	Comments                     resolver[pageArgs, connection[commentNode]]
}

func (t *thread) node() threadNode {
	return threadNode{
		Typename: "PullRequestReviewThread", ID: t.nodeID(), Path: t.anchor.Path,
		IsResolved: t.resolvedBy != nil, IsOutdated: t.outdated,
		Line: orNull(t.current(t.anchor.Line)), OriginalLine: t.anchor.Line,
		StartLine: orNull(t.current(t.anchor.StartLine)), OriginalStartLine: orNull(t.anchor.StartLine), DiffSide: t.anchor.Side,
		Comments: listOf(t.comments, (*reviewComment).node),
	}
}

type commentNode struct {
	FullDatabaseID, State, Body, URL, DiffHunk string
	Author                                     *actorNode
	CreatedAt, UpdatedAt                       time.Time
	PullRequestReview                          struct{ FullDatabaseID string }
}

func (c *reviewComment) node() commentNode {
	n := commentNode{
		FullDatabaseID: strconv.FormatInt(c.id, 10), State: "SUBMITTED", Body: c.text.body, URL: c.threadURL(),
		Author: c.author.node(), CreatedAt: c.text.created, UpdatedAt: c.text.updated(), DiffHunk: c.thread.hunk,
	}
	n.PullRequestReview.FullDatabaseID = strconv.FormatInt(c.review.id, 10)
	if c.review.state == pending {
		n.State = pending
	}
	return n
}

func (c *call) findThread(id string) (*thread, *queryError) {
	for _, r := range filtered(c.s.repos, c.token.sees) {
		for _, p := range r.pulls() {
			if t := p.thread(id); t != nil {
				return t, nil
			}
		}
	}
	return nil, missing("a node with the global id of '%s'", id)
}

type mutationNode struct {
	ResolveReviewThread resolver[resolveArgs, resolvedNode]
	AddReaction         resolver[reactArgs, reactedNode]
}

type resolveArgs struct{ Input struct{ ThreadID string } }

type resolvedNode struct{ Thread threadNode }

func (c *call) resolveReviewThread(args resolveArgs) (*resolvedNode, *queryError) {
	t, err := c.findThread(args.Input.ThreadID)
	if err != nil {
		return nil, err
	}
	r := t.pull.repo
	if r.archived || c.token.ReadOnly || c.token.role(r) < Write && t.pull.author != c.token.user {
		return nil, &queryError{Type: "FORBIDDEN", Message: "Resource not accessible by personal access token"}
	}
	t.resolvedBy = c.token.user
	return &resolvedNode{t.node()}, nil
}
