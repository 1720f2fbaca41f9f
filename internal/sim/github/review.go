package github

import (
	"slices"
	"time"
)

// The states of a review.
const (
	Commented        = "COMMENTED"
	Approved         = "APPROVED"
	ChangesRequested = "CHANGES_REQUESTED"
	pending          = "PENDING"
)

// LineComment is a review's comment on lines of the diff.
type LineComment struct {
	Path string `json:"path"`
	Body string `json:"body"`
	// Line is the line in the file, the last one of a range.
	Line int `json:"line"`
	// Side is "LEFT" for the old file. The default is "RIGHT".
	Side      string `json:"side"`
	StartLine int    `json:"start_line"`
	StartSide string `json:"start_side"`
}

// Review is a copy of a review.
type Review struct {
	ID                          int64
	Author, State, Body, Commit string
}

// Thread is a copy of a review thread.
type Thread struct {
	// ID is the thread's id in GraphQL.
	ID                 string
	Path               string
	Line               int
	Resolved, Outdated bool
	Comments           []Comment
}

type review struct {
	*comment
	state, commit string
}

type thread struct {
	pull       *Pull
	id         int64
	anchor     LineComment // as it was made
	commit     string
	hunk       string
	shift      int // how far pushes have moved the lines
	outdated   bool
	resolvedBy *User
	comments   []*reviewComment
}

type reviewComment struct {
	*comment
	thread *thread
	review *review
}

// Review submits a review of the head. Each comment starts a thread and has to
// be on the diff.
func (p *Pull) Review(by *User, state, body string, comments ...LineComment) {
	defer p.s.lock()()
	if _, refusal := p.addReview(by, state, body, p.headSHA, comments); refusal != "" {
		p.s.failf("review %s: %s", p.htmlURL(), refusal)
	}
}

// Reply adds a comment to a thread.
func (p *Pull) Reply(by *User, threadID, body string) {
	defer p.s.lock()()
	p.mustThread(threadID).reply(by, body)
}

// Resolve marks a thread as resolved.
func (p *Pull) Resolve(by *User, threadID string) {
	defer p.s.lock()()
	p.mustThread(threadID).resolvedBy = by
}

// DeleteThread deletes every comment of a thread.
func (p *Pull) DeleteThread(threadID string) {
	defer p.s.lock()()
	gone := p.mustThread(threadID)
	p.threads = filtered(p.threads, func(t *thread) bool { return t != gone })
}

// Reviews returns the reviews, oldest first. As on GitHub, each reply in a
// thread comes with a review of its own that has no body.
func (p *Pull) Reviews() []Review {
	defer p.s.lock()()
	return mapped(p.reviews, func(r *review) Review {
		return Review{ID: r.id, Author: r.author.Login, State: r.state, Body: r.text.body, Commit: r.commit}
	})
}

// Threads returns the review threads, oldest first.
func (p *Pull) Threads() []Thread {
	defer p.s.lock()()
	return mapped(p.threads, func(t *thread) Thread {
		return Thread{
			ID: t.nodeID(), Path: t.anchor.Path, Line: t.anchor.Line + t.shift,
			Resolved: t.resolvedBy != nil, Outdated: t.outdated,
			Comments: mapped(t.comments, func(c *reviewComment) Comment { return c.copy() }),
		}
	})
}

func (p *Pull) thread(id string) *thread {
	return find(p.threads, func(t *thread) bool { return t.nodeID() == id })
}

func (p *Pull) mustThread(id string) *thread {
	t := p.thread(id)
	if t == nil {
		p.s.failf("%s has no thread %q", p.htmlURL(), id)
	}
	return t
}

// addReview stores all of a review or, with the reason, none of it.
func (p *Pull) addReview(by *User, state, body, commit string, comments []LineComment) (*review, string) {
	switch {
	case by == p.author && state == Approved:
		return nil, "Can not approve your own pull request"
	case by == p.author && state == ChangesRequested:
		return nil, "Can not request changes on your own pull request"
	case slices.ContainsFunc(p.reviews, func(r *review) bool { return r.author == by && r.state == pending }):
		return nil, "User can only have one pending review per pull request"
	}
	threads, refusal := p.anchorThreads(commit, comments)
	if refusal != "" {
		return nil, refusal
	}
	r := p.newReview(by, state, body, commit)
	for _, t := range threads {
		t.id = p.s.nextID()
		t.add(r, t.anchor.Body)
		t.follow(commit, p.headSHA)
	}
	p.threads = append(p.threads, threads...)
	if state != pending {
		p.requested = filtered(p.requested, func(u *User) bool { return u != by })
	}
	return r, ""
}

func (p *Pull) newReview(by *User, state, body, commit string) *review {
	r := &review{comment: p.newComment(by, body), state: state, commit: commit}
	p.reviews = append(p.reviews, r)
	return r
}

func (r *review) visibleTo(u *User) bool { return r.state != pending || r.author == u }

func (r *review) submitted() time.Time {
	if r.state == pending {
		return time.Time{}
	}
	return r.text.created
}

func (t *thread) nodeID() string { return nodeID("PRRT", t.id) }

func (t *thread) add(r *review, body string) *reviewComment {
	c := &reviewComment{comment: t.pull.newComment(r.author, body), thread: t, review: r}
	t.comments = append(t.comments, c)
	return c
}

func (t *thread) reply(by *User, body string) *reviewComment {
	return t.add(t.pull.newReview(by, Commented, "", t.pull.headSHA), body)
}

// remove takes the thread away with its last comment.
func (c *reviewComment) remove() {
	t := c.thread
	t.comments = filtered(t.comments, func(other *reviewComment) bool { return other != c })
	t.pull.threads = filtered(t.pull.threads, func(t *thread) bool { return len(t.comments) > 0 })
}

// current returns where a line of the anchor is at the head, or 0 for nowhere.
func (t *thread) current(line int) int {
	if t.outdated || line == 0 {
		return 0
	}
	return line + t.shift
}
