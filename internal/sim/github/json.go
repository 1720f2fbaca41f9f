package github

import (
	"fmt"
	"maps"
	"net/url"
	"strings"
)

// longAgo stands in for dates that the simulator does not keep.
const longAgo = "2020-01-01T00:00:00Z"

// object is a JSON object on its way out. Replies are only ever written, and
// GitHub's published descriptions, which githubtest applies, are their types.
type object map[string]any

func (o object) with(more object) object {
	maps.Copy(o, more)
	return o
}

// links adds a NAME_url for each name. Replies have to carry dozens of these
// addresses, which no client follows.
func (o object) links(base, names string) object {
	for name := range strings.FieldsSeq(names) {
		o[name+"_url"] = base + "/" + name
	}
	return o
}

// fill gives several fields the same value.
func (o object) fill(value any, names string) object {
	for name := range strings.FieldsSeq(names) {
		o[name] = value
	}
	return o
}

// orNull turns a zero value into JSON's null.
func orNull[T comparable](v T) *T {
	var zero T
	if v == zero {
		return nil
	}
	return &v
}

func nodeID(prefix string, id int64) string { return fmt.Sprintf("%s_%d", prefix, id) }

func (u *User) json() object {
	if u == nil {
		return nil
	}
	if u.deleted {
		u = &User{ID: 10137, Login: "ghost", s: u.s, kind: kindUser}
	}
	login := url.PathEscape(u.Login)
	self := u.s.APIURL() + "/users/" + login
	return object{
		"id": u.ID, "node_id": nodeID("U", u.ID), "login": u.Login, "type": u.kind,
		"url": self, "html_url": u.s.URL + "/" + login, "gravatar_id": "", "site_admin": false,
	}.links(self, "avatar events followers following gists organizations received_events repos starred subscriptions")
}

func (u *User) profileJSON() object {
	return u.json().
		fill("public", "user_view_type").
		fill(nil, "bio blog company email hireable location name").
		fill(0, "followers following public_gists public_repos").
		fill(longAgo, "created_at updated_at")
}

func (r Role) json() object {
	return object{"pull": r >= Read, "triage": r >= Triage, "push": r >= Write, "maintain": r >= Maintain, "admin": r >= Admin}
}

func (r *Repo) json() object {
	return object{
		"id": r.ID, "node_id": nodeID("R", r.ID), "name": r.name, "full_name": r.fullName(),
		"owner": r.owner.json(), "private": r.opts.Private, "fork": r.parent != nil,
		"archived": r.archived, "has_issues": !r.opts.NoIssues, "default_branch": r.opts.DefaultBranch,
		"url": r.apiURL(), "html_url": r.htmlURL(),
	}.
		fill(r.htmlURL()+".git", "clone_url git_url ssh_url svn_url").
		fill(r.created, "created_at updated_at pushed_at").
		fill(nil, "description homepage language license mirror_url").
		fill(false, "disabled has_discussions has_downloads has_pages has_projects has_wiki").
		fill(0, `forks forks_count network_count open_issues open_issues_count size stargazers_count
			subscribers_count watchers watchers_count`).
		links(r.apiURL(), `archive assignees blobs branches collaborators comments commits compare contents
			contributors deployments downloads events forks git_commits git_refs git_tags hooks issue_comment
			issue_events issues keys labels languages merges milestones notifications pulls releases
			stargazers statuses subscribers subscription tags teams trees`)
}

func (r *Repo) labelJSON(l *label) object {
	return object{
		"id": l.id, "node_id": nodeID("LA", l.id), "url": r.apiURL() + "/labels/" + url.PathEscape(l.name),
		"name": l.name, "color": l.color, "description": l.description, "default": false,
		"archived_at": nil, "archived_by": nil,
	}
}

func (r *Repo) association(u *User) string {
	switch {
	case u == r.owner:
		return "OWNER"
	case r.owner.members[u] > None:
		return "MEMBER"
	case r.grantedRole(u) > None:
		return "COLLABORATOR"
	}
	return "NONE"
}

func (i *Issue) stateName() string {
	if i.isOpen() {
		return "open"
	}
	return "closed"
}

// sharedJSON holds the fields that issues and pull requests have in common.
func (i *Issue) sharedJSON() object {
	o := object{
		"number": i.Number, "title": i.title, "body": orNull(i.text.body), "state": i.stateName(),
		"user": i.author.json(), "author_association": i.repo.association(i.author),
		"labels": mapped(i.labels, i.repo.labelJSON), "assignees": mapped(i.assignees, (*User).json),
		"created_at": i.text.created, "updated_at": i.updated, "closed_at": orNull(i.closed),
		"html_url": i.htmlURL(), "locked": false, "milestone": nil, "assignee": nil,
	}
	if len(i.assignees) > 0 {
		o["assignee"] = i.assignees[0].json()
	}
	return o
}

func (i *Issue) json() object {
	o := i.sharedJSON().links(i.apiURL(), "comments events labels").with(object{
		"id": i.id, "node_id": i.nodeID(), "url": i.apiURL(),
		"repository_url": i.repo.apiURL(), "comments": len(i.comments),
	})
	if p := i.pull; p != nil {
		o["draft"] = p.draft
		o["pull_request"] = object{
			"url": p.pullURL(), "html_url": p.htmlURL(), "merged_at": p.mergedAt(),
		}.links(p.htmlURL(), "diff patch")
	}
	return o
}

func (i *Issue) nodeID() string {
	if i.pull != nil {
		return nodeID("PR", i.id)
	}
	return nodeID("I", i.id)
}

func (c *comment) json() object {
	i := c.issue
	return object{
		"id": c.id, "node_id": nodeID("IC", c.id), "body": c.text.body,
		"user": c.author.json(), "author_association": i.repo.association(c.author),
		"created_at": c.text.created, "updated_at": c.text.updated(),
		"url": fmt.Sprintf("%s/issues/comments/%d", i.repo.apiURL(), c.id), "issue_url": i.apiURL(),
		"html_url": c.htmlURL("issuecomment-"),
	}
}

func (c *comment) htmlURL(anchor string) string {
	return fmt.Sprintf("%s#%s%d", c.issue.htmlURL(), anchor, c.id)
}

func (r *Repo) eventJSON(e event) object {
	o := object{
		"id": e.id, "node_id": nodeID("E", e.id), "url": fmt.Sprintf("%s/issues/events/%d", r.apiURL(), e.id),
		"event": e.kind, "actor": e.actor.json(), "created_at": e.at,
	}.fill(nil, "commit_id commit_url performed_via_github_app")
	switch e.kind {
	case "labeled", "unlabeled":
		o["label"] = object{"name": e.label.name, "color": e.label.color}
	case "renamed":
		o["rename"] = object{"from": e.from, "to": e.to}
	case "assigned":
		o["assignee"], o["assigner"] = e.subject.json(), e.actor.json()
	case "review_requested":
		o["requested_reviewer"], o["review_requester"] = e.subject.json(), e.actor.json()
	}
	return o
}
