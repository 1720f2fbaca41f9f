package github

import (
	"encoding/json"
	"net/http"
	"slices"
	"time"
)

// The routes that add a reaction.
const (
	RouteReact         = "POST /repos/{owner}/{repo}/issues/comments/{comment_id}/reactions"
	RouteReactInThread = "POST /repos/{owner}/{repo}/pulls/comments/{comment_id}/reactions"
)

type reaction struct {
	id      int64
	by      *User
	content string
}

// Reactions returns the reactions to one of the issue's comments, or to a review or a comment in a thread, such as "+1".
func (i *Issue) Reactions(id int64) []string {
	defer i.s.lock()()
	m := find(i.remarks(), func(m *comment) bool { return m.id == id })
	if m == nil {
		i.s.failf("%s has no comment %d", i.htmlURL(), id)
	}
	return mapped(m.reactions, func(r reaction) string { return r.content })
}

// EditReview replaces the body of a review, or of a comment in a thread.
func (p *Pull) EditReview(by *User, id int64, body string) {
	defer p.s.lock()()
	m := find(p.remarks(), func(m *comment) bool { return m.id == id })
	if m == nil {
		p.s.failf("%s has no review or comment %d", p.htmlURL(), id)
	}
	m.text.replace(m.author, by, body)
	p.touch()
}

func (i *Issue) remarks() []*comment {
	return slices.Concat(i.comments, i.reviewBodies(), i.threadComments())
}

func (i *Issue) reviewBodies() []*comment {
	if i.pull == nil {
		return nil
	}
	return mapped(i.pull.reviews, func(r *review) *comment { return r.comment })
}

func (i *Issue) threadComments() (all []*comment) {
	if i.pull == nil {
		return nil
	}
	for _, t := range i.pull.threads {
		all = append(all, mapped(t.comments, func(c *reviewComment) *comment { return c.comment })...)
	}
	return all
}

// react leaves the issue's update time as it is. A person has each reaction once.
func (m *comment) react(by *User, content string) (r reaction, added bool) {
	if at := slices.IndexFunc(m.reactions, func(r reaction) bool { return r.by == by && r.content == content }); at >= 0 {
		return m.reactions[at], false
	}
	r = reaction{id: by.s.nextID(), by: by, content: content}
	m.reactions = append(m.reactions, r)
	return r, true
}

type reactionJSON struct {
	ID      int64     `json:"id"`
	NodeID  string    `json:"node_id"`
	User    *userJSON `json:"user"`
	Content string    `json:"content"`
	Created time.Time `json:"created_at"`
}

func reactToComment(c *call) reply { return c.react(func(i *Issue) []*comment { return i.comments }) }

func reactInThread(c *call) reply { return c.react((*Issue).threadComments) }

func (c *call) react(among func(*Issue) []*comment) reply {
	var in struct{ Content string }
	if json.Unmarshal(c.body, &in) != nil {
		return badJSON()
	}
	for _, c.issue = range c.repo.issues {
		m := find(among(c.issue), func(m *comment) bool { return m.id == c.id("comment_id") })
		if m == nil {
			continue
		}
		if c.lockedOut() {
			return refuse(http.StatusForbidden, "Unable to create reaction because issue is locked.")
		}
		r, added := m.react(c.token.user, in.Content)
		out := reactionJSON{ID: r.id, NodeID: nodeID("REA", r.id), User: r.by.json(), Content: r.content, Created: c.s.now()}
		if added {
			return created(out)
		}
		return ok(out)
	}
	return notFound()
}

// anyNode is what the field node gives: a thread, a review, or a comment in a thread.
type anyNode struct {
	threadNode
	LastEditedAt *time.Time
}

func (c *call) nodeByID(args struct{ ID string }) (*anyNode, *queryError) {
	if m, typename := c.findReviewRemark(args.ID); m != nil {
		node := &anyNode{threadNode: threadNode{Typename: typename}}
		if len(m.text.edits) > 0 {
			node.LastEditedAt = new(m.text.updated())
		}
		return node, nil
	}
	t, err := c.findThread(args.ID)
	if err != nil {
		return nil, err
	}
	return &anyNode{threadNode: t.node()}, nil
}

func (c *call) findReviewRemark(id string) (_ *comment, typename string) {
	for _, r := range filtered(c.s.repos, c.token.sees) {
		for _, i := range r.issues {
			if m := find(i.reviewBodies(), func(m *comment) bool { return nodeID("PRR", m.id) == id }); m != nil {
				return m, "PullRequestReview"
			}
			if m := find(i.threadComments(), func(m *comment) bool { return nodeID("PRRC", m.id) == id }); m != nil {
				return m, "PullRequestReviewComment"
			}
		}
	}
	return nil, ""
}

type reactArgs struct {
	Input struct{ SubjectID, Content string }
}

type reactedNode struct{ Reaction struct{ Content string } }

func (c *call) addReaction(args reactArgs) (*reactedNode, *queryError) {
	m, _ := c.findReviewRemark(args.Input.SubjectID)
	switch {
	case m == nil:
		return nil, missing("a node with the global id of '%s'", args.Input.SubjectID)
	case args.Input.Content != "THUMBS_UP":
		return nil, &queryError{Message: "Only THUMBS_UP is simulated"}
	case m.issue.repo.archived || c.token.ReadOnly:
		return nil, &queryError{Type: "FORBIDDEN", Message: "Resource not accessible by personal access token"}
	}
	m.react(c.token.user, "+1")
	var node reactedNode
	node.Reaction.Content = args.Input.Content
	return &node, nil
}
