package github

import (
	"cmp"
	"encoding/json"
	"net/http"
	"slices"
	"strings"
)

func listRepoIssues(c *call) reply {
	return ok(page(c, c.selectIssues(c.repo.issues), (*Issue).json))
}

func listOrgIssues(c *call) reply {
	org := c.s.user(c.params["org"])
	if org == nil || org.kind != kindOrg {
		return notFound()
	}
	return c.listIssuesAcross(func(r *Repo) bool { return r.owner == org })
}

func listViewerIssues(c *call) reply {
	return c.listIssuesAcross(func(*Repo) bool { return true })
}

// listIssuesAcross covers only repositories in which the caller has a role.
func (c *call) listIssuesAcross(keep func(*Repo) bool) reply {
	if c.token.installation != nil {
		return c.inaccessible("")
	}
	me := c.token.user
	var issues []*Issue
	for _, r := range c.visibleRepos(func(r *Repo) bool { return keep(r) && r.grantedRole(me) > None }) {
		issues = append(issues, r.issues...)
	}
	if filter := c.query("filter"); filter != "all" && filter != "repos" {
		issues = filtered(issues, func(i *Issue) bool {
			return filter == "created" && i.author == me || filter != "created" && slices.Contains(i.assignees, me)
		})
	}
	return ok(page(c, c.selectIssues(issues), func(i *Issue) issueJSON {
		out := i.json()
		out.Repository = i.repo.json()
		return out
	}))
}

// selectIssues applies the filters and the order that all listings share.
func (c *call) selectIssues(issues []*Issue) []*Issue {
	state, since, creator := cmp.Or(c.query("state"), "open"), c.since(), c.query("creator")
	labels := strings.FieldsFunc(c.query("labels"), func(r rune) bool { return r == ',' })
	issues = filtered(issues, func(i *Issue) bool {
		lacks := func(name string) bool { return findLabel(i.labels, name) == nil }
		return i.exists() && (state == "all" || state == i.stateName()) && !i.updated.Before(since) &&
			(creator == "" || strings.EqualFold(creator, i.author.Login)) && !slices.ContainsFunc(labels, lacks)
	})
	sortIssues(issues, c.query("sort") == "updated", c.query("direction") != "asc")
	return issues
}

func sortIssues(issues []*Issue, byUpdate, descending bool) {
	slices.SortFunc(issues, func(a, b *Issue) int {
		if byUpdate && !a.updated.Equal(b.updated) {
			return a.updated.Compare(b.updated)
		}
		return cmp.Compare(a.id, b.id)
	})
	if descending {
		slices.Reverse(issues)
	}
}

func getIssue(c *call) reply {
	out := c.issue.json()
	out.HTML = c.html(c.issue.text.body)
	return ok(out)
}

func createIssue(c *call) reply {
	var in struct {
		Title, Body       string
		Labels, Assignees []string
	}
	if json.Unmarshal(c.body, &in) != nil {
		return badJSON()
	}
	if c.repo.opts.NoIssues {
		return refuse(http.StatusGone, "Issues are disabled for this repo")
	}
	if p := cmp.Or(checkText("Issue", "title", in.Title, 1, maxTitle), checkText("Issue", "body", in.Body, 0, maxBody)); p != nil {
		return invalid(p)
	}
	c.issue = c.repo.addIssue(c.token.user, in.Title, in.Body)
	if c.token.role(c.repo) >= Write { // otherwise they are dropped without a word
		for _, name := range in.Labels {
			c.issue.addLabel(c.token.user, name)
		}
	}
	c.assign(in.Assignees)
	return created(c.issue.json())
}

// closeIssue is the only update of an issue that is simulated.
func closeIssue(c *call) reply {
	var in struct{ State string }
	if json.Unmarshal(c.body, &in) != nil {
		return badJSON()
	}
	if in.State != "closed" {
		return invalid(&problem{Resource: "Issue", Field: "state", Code: "invalid"})
	}
	c.issue.close(c.token.user)
	return ok(c.issue.json())
}

// lockedOut reports whether a locked conversation keeps the caller out. An App is nobody's collaborator.
func (c *call) lockedOut() bool {
	return c.issue.locked && (c.token.installation != nil || c.token.role(c.repo) < Write)
}

func addAssignees(c *call) reply {
	var in struct{ Assignees []string }
	if json.Unmarshal(c.body, &in) != nil {
		return badJSON()
	}
	c.assign(in.Assignees)
	return created(c.issue.json())
}

// assign silently skips whatever is not allowed.
func (c *call) assign(logins []string) {
	i := c.issue
	for _, login := range logins {
		u := c.s.user(login)
		assignable := u != nil && u.kind == kindUser && c.repo.grantedRole(u) > None && !slices.Contains(i.assignees, u)
		if assignable && c.token.role(c.repo) >= Write && len(i.assignees) < 10 {
			i.assignees = append(i.assignees, u)
			i.record(event{kind: "assigned", actor: c.token.user, subject: u})
		}
	}
}

func listEvents(c *call) reply { return ok(page(c, c.issue.events, event.json)) }

func removeLabel(c *call) reply {
	if !c.issue.removeLabel(c.token.user, c.params["name"]) {
		return refuse(http.StatusNotFound, "Label does not exist")
	}
	return ok(mapped(c.issue.labels, (*label).json))
}

func listComments(c *call) reply {
	since := c.since()
	comments := filtered(c.issue.comments, func(m *comment) bool { return !m.text.updated().Before(since) })
	return ok(page(c, comments, func(m *comment) commentJSON {
		out := m.json()
		out.HTML = c.html(m.text.body)
		return out
	}))
}

func createComment(c *call) reply {
	var in struct{ Body string }
	if json.Unmarshal(c.body, &in) != nil {
		return badJSON()
	}
	if c.lockedOut() {
		return refuse(http.StatusForbidden, "Unable to create comment because issue is locked.")
	}
	if p := checkText("IssueComment", "body", in.Body, 1, maxBody); p != nil {
		return invalid(p)
	}
	return created(c.issue.addComment(c.token.user, in.Body).json())
}

func deleteComment(c *call) reply {
	id := c.id("comment_id")
	for _, i := range c.repo.issues {
		if m := i.comment(id); m != nil {
			return c.remove(m, func() { i.removeComment(id) })
		}
	}
	return notFound()
}

// remove deletes a comment for its author or for someone with write access.
func (c *call) remove(m *comment, remove func()) reply {
	if m.author != c.token.user && c.token.role(c.repo) < Write {
		return refuse(http.StatusForbidden, "Must have push access to repository")
	}
	remove()
	return reply{status: http.StatusNoContent}
}
