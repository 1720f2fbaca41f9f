package github

import (
	"fmt"
	"slices"
	"time"
)

// Issue is an issue, or the part of a pull request that is like one.
type Issue struct {
	Number int

	s         *Server
	repo      *Repo
	pull      *Pull
	id        int64
	author    *User
	title     string
	text      text
	updated   time.Time
	closed    time.Time // zero while open
	deleted   bool
	locked    bool
	movedTo   *Issue
	labels    []*label
	assignees []*User
	comments  []*comment
	events    []event
	blockedBy []*Issue
	subIssues []*Issue
}

type event struct {
	id       int64
	kind     string // as REST names it
	actor    *User
	at       time.Time
	label    *label
	subject  *User // who was assigned or asked to review
	from, to string
}

// IssueState is a copy of an issue.
type IssueState struct {
	Title, Body, Author string
	Open                bool
	Labels, Assignees   []string
}

// Event is a copy of an entry in an issue's timeline.
type Event struct {
	ID int64
	// Kind is REST's name, such as "labeled".
	Kind, Actor, Label string
	Created            time.Time
}

// OpenIssue opens an issue. Labels are applied in the author's name whatever
// their role, as an issue template does.
func (r *Repo) OpenIssue(by *User, title, body string, labels ...string) *Issue {
	defer r.s.lock()()
	i := r.addIssue(by, title, body)
	for _, name := range labels {
		i.addLabel(by, name)
	}
	return i
}

// Issues returns the issues, without pull requests, oldest first.
func (r *Repo) Issues() []*Issue {
	defer r.s.lock()()
	return filtered(r.issues, func(i *Issue) bool { return i.pull == nil && i.exists() })
}

// URL returns the address of the web page.
func (i *Issue) URL() string {
	defer i.s.lock()()
	return i.htmlURL()
}

// State returns the issue as it is.
func (i *Issue) State() IssueState {
	defer i.s.lock()()
	return i.state()
}

// Events returns the timeline, oldest first.
func (i *Issue) Events() []Event {
	defer i.s.lock()()
	return mapped(i.events, func(e event) Event {
		out := Event{ID: e.id, Kind: e.kind, Actor: e.actor.Login, Created: e.at}
		if e.label != nil {
			out.Label = e.label.name
		}
		return out
	})
}

// Label applies a label, unless the issue has it.
func (i *Issue) Label(by *User, name string) {
	defer i.s.lock()()
	i.addLabel(by, name)
}

// Unlabel removes a label, if the issue has it.
func (i *Issue) Unlabel(by *User, name string) {
	defer i.s.lock()()
	i.removeLabel(by, name)
}

// Edit replaces the body.
func (i *Issue) Edit(by *User, body string) {
	defer i.s.lock()()
	i.text.replace(i.author, by, body)
	i.touch()
}

// Retitle replaces the title.
func (i *Issue) Retitle(by *User, title string) {
	defer i.s.lock()()
	i.record(event{kind: "renamed", actor: by, from: i.title, to: title})
	i.title = title
}

// Close closes the issue, or the pull request without merging it.
func (i *Issue) Close(by *User) {
	defer i.s.lock()()
	i.close(by)
}

// Reopen opens the issue again.
func (i *Issue) Reopen(by *User) {
	defer i.s.lock()()
	i.closed = time.Time{}
	i.record(event{kind: "reopened", actor: by})
	if i.pull != nil {
		i.pull.follow(by)
	}
}

// SetLocked limits the conversation to collaborators, or opens it again.
func (i *Issue) SetLocked(locked bool) {
	defer i.s.lock()()
	i.locked = locked
}

// Delete makes the issue answer 410.
func (i *Issue) Delete() {
	defer i.s.lock()()
	i.deleted = true
}

// Transfer moves the issue to another repository and returns it there. The old
// address answers 301.
func (i *Issue) Transfer(by *User, to *Repo) *Issue {
	defer i.s.lock()()
	moved := to.addIssue(i.author, i.title, i.text.body)
	moved.text, moved.closed, moved.comments = i.text, i.closed, i.comments
	for _, c := range moved.comments {
		c.issue = moved
	}
	moved.record(event{kind: "transferred", actor: by})
	i.movedTo, i.comments = moved, nil
	return moved
}

func (r *Repo) addIssue(by *User, title, body string) *Issue {
	now := r.s.now()
	i := &Issue{
		Number: len(r.issues) + 1, s: r.s, repo: r, id: r.s.nextID(),
		author: by, title: title, text: text{body: body, created: now}, updated: now,
	}
	r.issues = append(r.issues, i)
	return i
}

func (r *Repo) issue(number int) *Issue {
	if number < 1 || number > len(r.issues) {
		return nil
	}
	return r.issues[number-1]
}

func (i *Issue) exists() bool { return i != nil && !i.deleted && i.movedTo == nil }
func (i *Issue) isOpen() bool { return i.closed.IsZero() }
func (i *Issue) touch()       { i.updated = i.s.now() }

func (i *Issue) stateName() string {
	if i.isOpen() {
		return "open"
	}
	return "closed"
}

func (i *Issue) htmlURL() string {
	if i.pull != nil {
		return fmt.Sprintf("%s/pull/%d", i.repo.htmlURL(), i.Number)
	}
	return fmt.Sprintf("%s/issues/%d", i.repo.htmlURL(), i.Number)
}

func (i *Issue) state() IssueState {
	return IssueState{
		Title: i.title, Body: i.text.body, Author: i.author.Login, Open: i.isOpen(),
		Labels: labelNames(i.labels), Assignees: logins(i.assignees),
	}
}

func (i *Issue) record(e event) {
	e.id, e.at = i.s.nextID(), i.s.now()
	i.events = append(i.events, e)
	i.updated = e.at
}

func (i *Issue) addLabel(by *User, name string) {
	if l := i.repo.ensureLabel(name); !slices.Contains(i.labels, l) {
		i.labels = append(i.labels, l)
		i.record(event{kind: "labeled", actor: by, label: l})
	}
}

func (i *Issue) removeLabel(by *User, name string) bool {
	l := findLabel(i.labels, name)
	if l != nil {
		i.labels = filtered(i.labels, func(other *label) bool { return other != l })
		i.record(event{kind: "unlabeled", actor: by, label: l})
	}
	return l != nil
}

func (i *Issue) close(by *User) {
	if i.isOpen() {
		i.record(event{kind: "closed", actor: by})
		i.closed = i.updated
	}
}

func logins(users []*User) []string { return mapped(users, func(u *User) string { return u.Login }) }
