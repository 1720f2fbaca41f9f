package github

import "time"

// text is a body with its history.
type text struct {
	body    string
	created time.Time
	edits   []edit // oldest first; once edited, the first is the original
}

type edit struct {
	by *User
	at time.Time
}

type comment struct {
	id     int64
	issue  *Issue
	author *User
	text   text

	reactions []reaction
}

// Comment is a copy of a comment.
type Comment struct {
	ID           int64
	Author, Body string
	Created      time.Time
}

// Comments returns the comments, oldest first.
func (i *Issue) Comments() []Comment {
	defer i.s.lock()()
	return mapped(i.comments, (*comment).copy)
}

// Comment adds a comment and returns its id.
func (i *Issue) Comment(by *User, body string) int64 {
	defer i.s.lock()()
	return i.addComment(by, body).id
}

// EditComment replaces the body of a comment.
func (i *Issue) EditComment(by *User, id int64, body string) {
	defer i.s.lock()()
	c := i.comment(id)
	if c == nil {
		i.s.failf("%s has no comment %d", i.htmlURL(), id)
	}
	c.text.replace(c.author, by, body)
	i.touch()
}

// DeleteComment removes a comment, if it exists.
func (i *Issue) DeleteComment(id int64) {
	defer i.s.lock()()
	i.removeComment(id)
}

func (i *Issue) comment(id int64) *comment {
	return find(i.comments, func(c *comment) bool { return c.id == id })
}

func (i *Issue) addComment(by *User, body string) *comment {
	c := i.newComment(by, body)
	i.comments = append(i.comments, c)
	return c
}

func (i *Issue) newComment(by *User, body string) *comment {
	i.touch()
	return &comment{id: i.s.nextID(), issue: i, author: by, text: text{body: body, created: i.updated}}
}

func (i *Issue) removeComment(id int64) {
	i.comments = filtered(i.comments, func(c *comment) bool { return c.id != id })
	i.touch()
}

func (c *comment) copy() Comment {
	return Comment{ID: c.id, Author: c.author.Login, Body: c.text.body, Created: c.text.created}
}

func (t *text) replace(author, by *User, body string) {
	if len(t.edits) == 0 {
		t.edits = []edit{{author, t.created}}
	}
	t.body = body
	t.edits = append(t.edits, edit{by, by.s.now()})
}

func (t *text) updated() time.Time {
	if len(t.edits) == 0 {
		return t.created
	}
	return t.edits[len(t.edits)-1].at
}
