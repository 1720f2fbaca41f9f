package github

import (
	"fmt"
	"time"
)

type authorship struct {
	User        *userJSON `json:"user"`
	Association string    `json:"author_association"`
	HTML        string    `json:"body_html,omitempty"`
}

func (r *Repo) authorship(u *User) authorship {
	association := "NONE"
	switch {
	case u == r.owner:
		association = "OWNER"
	case r.owner.members[u] > None:
		association = "MEMBER"
	case r.grantedRole(u) > None:
		association = "COLLABORATOR"
	}
	return authorship{User: u.json(), Association: association}
}

// topicJSON is what issues and pull requests have in common.
type topicJSON struct {
	entity
	stamps
	authorship
	topicPadding
	Number    int         `json:"number"`
	Title     string      `json:"title"`
	Body      *string     `json:"body"`
	State     string      `json:"state"`
	Locked    bool        `json:"locked"`
	Closed    *time.Time  `json:"closed_at"`
	Labels    []labelJSON `json:"labels"`
	Assignee  *userJSON   `json:"assignee"`
	Assignees []*userJSON `json:"assignees"`
	Comments  int         `json:"comments"`
}

func (i *Issue) topicJSON() topicJSON {
	out := topicJSON{
		entity: newEntity("I", i.id, i.htmlURL()), stamps: stamps{i.text.created, i.updated}, authorship: i.repo.authorship(i.author),
		Number: i.Number, Title: i.title, Body: orNull(i.text.body), State: i.stateName(), Locked: i.locked, Closed: orNull(i.closed),
		Labels: mapped(i.labels, (*label).json), Assignees: mapped(i.assignees, (*User).json), Comments: len(i.comments),
	}
	if len(out.Assignees) > 0 {
		out.Assignee = out.Assignees[0]
	}
	return out
}

type issueJSON struct {
	topicJSON
	issuePadding
	Pull       *pullLinkJSON `json:"pull_request,omitempty"`
	Repository *repoJSON     `json:"repository,omitempty"` // only in a listing across repositories
}

type pullLinkJSON struct {
	pullLinkPadding
	HTMLURL string     `json:"html_url"`
	Merged  *time.Time `json:"merged_at"`
}

func (i *Issue) json() issueJSON {
	out := issueJSON{topicJSON: i.topicJSON()}
	if i.pull != nil {
		out.Pull = &pullLinkJSON{HTMLURL: i.htmlURL(), Merged: i.pull.mergedAt()}
	}
	return out
}

type commentJSON struct {
	entity
	stamps
	authorship
	Body     string `json:"body"`
	IssueURL link   `json:"issue_url"`
}

func (c *comment) json() commentJSON { return c.jsonAs("IC", c.htmlURL("issuecomment-")) }

func (c *comment) jsonAs(prefix, page string) commentJSON {
	return commentJSON{
		entity: newEntity(prefix, c.id, page), stamps: stamps{c.text.created, c.text.updated()},
		authorship: c.issue.repo.authorship(c.author), Body: c.text.body,
	}
}

func (c *comment) htmlURL(anchor string) string {
	return fmt.Sprintf("%s#%s%d", c.issue.htmlURL(), anchor, c.id)
}

type eventJSON struct {
	entity
	eventPadding
	Event   string    `json:"event"`
	Actor   *userJSON `json:"actor"`
	Created time.Time `json:"created_at"`

	// Each kind of event has its own few of these.
	Label     eventLabelJSON `json:"label,omitzero"`
	Rename    renameJSON     `json:"rename,omitzero"`
	Assignee  *userJSON      `json:"assignee,omitempty"`
	Assigner  *userJSON      `json:"assigner,omitempty"`
	Reviewer  *userJSON      `json:"requested_reviewer,omitempty"`
	Requester *userJSON      `json:"review_requester,omitempty"`
}

type eventLabelJSON struct {
	Name  string `json:"name"`
	Color string `json:"color"`
}

type renameJSON struct {
	From string `json:"from"`
	To   string `json:"to"`
}

func (e event) json() eventJSON {
	out := eventJSON{entity: newEntity("E", e.id, ""), Event: e.kind, Actor: e.actor.json(), Created: e.at}
	switch e.kind {
	case "labeled", "unlabeled":
		out.Label = eventLabelJSON{e.label.name, e.label.color}
	case "renamed":
		out.Rename = renameJSON{e.from, e.to}
	case "assigned":
		out.Assignee, out.Assigner = e.subject.json(), out.Actor
	case "review_requested":
		out.Reviewer, out.Requester = e.subject.json(), out.Actor
	}
	return out
}
