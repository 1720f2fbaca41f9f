package github

import "strings"

// pullNode holds the fields that a pull request has beyond an issue's.
func (c *call) pullNode(p *Pull) node {
	me := c.token.user
	return node{
		"__typename": "PullRequest", "isDraft": p.draft,
		"merged": p.mergedBy != nil, "mergedAt": p.mergedAt(), "mergedBy": p.mergedBy.node(),
		"mergeCommit": commitNode(p.mergeSHA),
		"headRefName": p.head, "headRefOid": p.headSHA, "baseRefName": p.base, "baseRefOid": p.baseSHA,
		"isCrossRepository": p.headRepo != p.repo, "maintainerCanModify": false,
		"headRepositoryOwner": p.headRepo.owner.node(),
		"headRepository": lazy(func() node {
			if !c.token.sees(p.headRepo) {
				return nil
			}
			return c.repoNode(p.headRepo)
		}),
		"additions":    lazy(func() int { return p.size().added }),
		"deletions":    lazy(func() int { return p.size().deleted }),
		"changedFiles": lazy(func() int { return p.size().files }),
		"mergeable": lazy(func() string {
			switch mergeable := p.askMergeable(); {
			case mergeable == nil:
				return "UNKNOWN"
			case *mergeable:
				return "MERGEABLE"
			}
			return "CONFLICTING"
		}),
		"reviews": connection("states", func(args arguments) []*review {
			return filtered(p.reviews, func(r *review) bool { return r.visibleTo(me) && args.allows("states", r.state) })
		}, (*review).node),
		"reviewThreads": listOf(filtered(p.threads, func(t *thread) bool { return t.comments[0].review.visibleTo(me) }), c.threadNode),
	}
}

func (r *review) node() node {
	return r.comment.node().with(node{
		"__typename": "PullRequestReview", "id": nodeID("PRR", r.id), "url": r.htmlURL("pullrequestreview-"),
		"state": r.state, "submittedAt": orNull(r.submitted()), "commit": commitNode(r.commit),
	})
}

// placeNode holds the fields that a thread shares with its comments.
func (t *thread) placeNode() node {
	return node{
		"path": t.anchor.Path, "subjectType": "LINE",
		"line": orNull(t.current(t.anchor.Line)), "startLine": orNull(t.current(t.anchor.StartLine)),
		"originalLine": t.anchor.Line, "originalStartLine": orNull(t.anchor.StartLine),
	}
}

func (c *call) threadNode(t *thread) node {
	return t.placeNode().with(node{
		"__typename": "PullRequestReviewThread", "id": t.nodeID(), "diffSide": t.anchor.Side,
		"isResolved": t.resolvedBy != nil, "resolvedBy": t.resolvedBy.node(), "isOutdated": t.outdated,
		"viewerCanResolve": c.mayResolve(t), "comments": listOf(t.comments, (*reviewComment).node),
	})
}

func (c *reviewComment) node() node {
	t, state := c.thread, "SUBMITTED"
	if c.review.state == pending {
		state = pending
	}
	return c.comment.node().with(t.placeNode()).with(node{
		"__typename": "PullRequestReviewComment", "id": nodeID("PRRC", c.id), "url": c.htmlURL("discussion_r"),
		"state": state, "diffHunk": t.hunk, "outdated": t.outdated, "pullRequestReview": lazy(c.review.node),
		"commit": commitNode(t.pull.headSHA), "originalCommit": commitNode(t.commit),
	})
}

func (c *call) findThread(id string) *thread {
	if !strings.HasPrefix(id, "PRRT_") {
		return nil
	}
	for _, r := range filtered(c.s.repos, c.token.sees) {
		for _, p := range r.pulls() {
			for _, t := range p.threads {
				if t.nodeID() == id {
					return t
				}
			}
		}
	}
	return nil
}

func (c *call) mayResolve(t *thread) bool {
	r := t.pull.repo
	return !r.archived && !c.token.ReadOnly && (c.token.role(r) >= Write || t.pull.author == c.token.user)
}

func (c *call) mutationNode() node {
	return node{"__typename": "Mutation", "resolveReviewThread": resolver{"input", c.resolveReviewThread}}
}

func (c *call) resolveReviewThread(args arguments) any {
	input := args.object("input")
	t := c.findThread(input.string("threadId"))
	switch {
	case t == nil:
		return missing("a node with the global id of '%s'", input.string("threadId"))
	case !c.mayResolve(t):
		return &queryError{Type: "FORBIDDEN", Message: "Resource not accessible by personal access token"}
	case t.resolvedBy == nil:
		t.resolvedBy = c.token.user
	}
	return node{
		"__typename": "ResolveReviewThreadPayload", "thread": c.threadNode(t),
		"clientMutationId": input["clientMutationId"],
	}
}
