package github

import (
	"slices"
	"strconv"
	"strings"
)

func (c *call) queryNode(b *budget, cost int) node {
	return node{
		"__typename": "Query",
		// The viewer is always a User, so a bot keeps its suffix here.
		"viewer": c.token.user.node().with(node{"__typename": kindUser, "login": c.token.user.Login}),
		"rateLimit": node{
			"__typename": "RateLimit", "cost": cost,
			"limit": b.limit, "used": b.used, "remaining": b.remaining(), "resetAt": b.reset.UTC(),
		},
		"repository": resolver{"owner name followRenames", func(args arguments) any {
			name := args.string("owner") + "/" + args.string("name")
			r := c.s.repo(name)
			if !c.token.sees(r) || args["followRenames"] == false && !r.isNamed(name) {
				return missing("a Repository with the name '%s'", name)
			}
			return c.repoNode(r)
		}},
		"node": resolver{"id", func(args arguments) any { return c.findNode(args.string("id")) }},
	}
}

func (c *call) findNode(id string) any {
	if t := c.findThread(id); t != nil {
		return c.threadNode(t)
	}
	for _, r := range filtered(c.s.repos, c.token.sees) {
		if nodeID("R", r.ID) == id {
			return c.repoNode(r)
		}
		if at := slices.IndexFunc(r.issues, func(i *Issue) bool { return i.exists() && i.nodeID() == id }); at >= 0 {
			return c.issueNode(r.issues[at])
		}
	}
	return missing("a node with the global id of '%s'", id)
}

func (u *User) node() node {
	if u == nil || u.deleted {
		return nil
	}
	return node{
		"__typename": u.kind, "id": nodeID("U", u.ID), "databaseId": u.ID,
		"login": strings.TrimSuffix(u.Login, "[bot]"), "url": u.s.URL + "/" + u.Login,
	}
}

func (c *call) repoNode(r *Repo) node {
	one := func(what string, fits func(*Issue) bool) resolver {
		return resolver{"number", func(args arguments) any {
			if i := r.issue(args.int("number")); i.exists() && fits(i) {
				return c.issueNode(i)
			}
			return missing("%s with the number of %d", what, args.int("number"))
		}}
	}
	many := func(takes string, fits func(*Issue) bool) resolver {
		return connection("labels states orderBy "+takes, func(args arguments) []*Issue {
			issues := filtered(r.issues, func(i *Issue) bool { return i.exists() && fits(i) && i.matches(args) })
			order := args.object("orderBy")
			sortIssues(issues, order.string("field") == "UPDATED_AT", order.string("direction") == "DESC")
			return issues
		}, c.issueNode)
	}
	isIssue, isPull := func(i *Issue) bool { return i.pull == nil }, func(i *Issue) bool { return i.pull != nil }
	return node{
		"__typename": "Repository", "id": nodeID("R", r.ID), "databaseId": r.ID, "url": r.htmlURL(),
		"name": r.name, "nameWithOwner": r.fullName(), "owner": r.owner.node(),
		"isArchived": r.archived, "isPrivate": r.opts.Private, "isFork": r.parent != nil,
		"hasIssuesEnabled": !r.opts.NoIssues, "labels": listOf(r.labels, (*label).node),
		"isEmpty":            lazy(func() bool { return len(r.branches()) == 0 }),
		"defaultBranchRef":   lazy(func() node { return r.refNode(r.opts.DefaultBranch) }),
		"issue":              one("an Issue", isIssue),
		"pullRequest":        one("a PullRequest", isPull),
		"issueOrPullRequest": one("an issue or pull request", func(*Issue) bool { return true }),
		"issues":             many("", isIssue),
		"pullRequests":       many("headRefName", isPull),
	}
}

// matches takes any of the labels, where REST wants all of them.
func (i *Issue) matches(args arguments) bool {
	return args.allows("states", i.graphQLState()) && args.allows("labels", labelNames(i.labels)...) &&
		(i.pull == nil || args.allows("headRefName", i.pull.head))
}

func (r *Repo) refNode(branch string) node {
	// A repository without files on disk stays that way until the SHA is asked for.
	if r.onDisk && r.resolve(branchRef(branch)) == "" || !r.onDisk && r.opts.Empty {
		return nil
	}
	return node{
		"__typename": "Ref", "name": branch,
		"target": lazy(func() node { return commitNode(r.resolve(branchRef(branch))) }),
	}
}

func commitNode(sha string) node {
	if sha == "" {
		return nil
	}
	return node{"__typename": "Commit", "oid": sha}
}

func (l *label) node() node {
	return node{"__typename": "Label", "id": nodeID("LA", l.id), "name": l.name, "color": l.color}
}

func (i *Issue) graphQLState() string {
	if i.pull != nil && i.pull.mergedBy != nil {
		return "MERGED"
	}
	return strings.ToUpper(i.stateName())
}

// textNode holds the fields of GraphQL's Comment interface.
func (r *Repo) textNode(id int64, author *User, t text) node {
	edits := slices.Clone(t.edits)
	slices.Reverse(edits) // GitHub lists the newest first
	n := node{
		"databaseId": id, "fullDatabaseId": strconv.FormatInt(id, 10),
		"body": t.body, "author": author.node(), "authorAssociation": r.association(author),
		"createdAt": t.created, "updatedAt": t.updated(), "lastEditedAt": nil, "editor": nil,
		"userContentEdits": listOf(edits, func(e edit) node {
			return node{
				"__typename": "UserContentEdit", "id": nodeID("UCE", e.id), "editor": e.by.node(),
				"editedAt": e.at, "createdAt": e.at, "deletedAt": nil, "diff": e.body,
			}
		}),
	}
	if len(edits) > 0 {
		n["lastEditedAt"], n["editor"] = edits[0].at, edits[0].by.node()
	}
	return n
}

func (c *comment) node() node {
	return c.issue.repo.textNode(c.id, c.author, c.text).with(node{
		"__typename": "IssueComment", "id": nodeID("IC", c.id), "url": c.htmlURL("issuecomment-"),
		"isMinimized": false,
	})
}

func (c *call) issueNode(i *Issue) node {
	n := i.repo.textNode(i.id, i.author, i.text).with(node{
		"__typename": "Issue", "id": i.nodeID(), "number": i.Number, "title": i.title, "url": i.htmlURL(),
		"state": i.graphQLState(), "closed": !i.isOpen(), "closedAt": orNull(i.closed), "updatedAt": i.updated,
		"locked":        false,
		"repository":    lazy(func() node { return c.repoNode(i.repo) }),
		"labels":        listOf(i.labels, (*label).node),
		"assignees":     listOf(i.assignees, (*User).node),
		"comments":      listOf(i.comments, (*comment).node),
		"timelineItems": connection("itemTypes", i.timeline, event.node),
	})
	if i.pull != nil {
		return n.with(c.pullNode(i.pull))
	}
	return n
}

// timeline holds events only, where GitHub's has comments and commits too.
func (i *Issue) timeline(args arguments) []event {
	return filtered(i.events, func(e event) bool { return args.allows("itemTypes", e.itemType()) })
}

// itemType is the event's name in the timeline's filter, in lower case.
func (e event) itemType() string {
	if e.kind == "renamed" {
		return "renamed_title_event"
	}
	return e.kind + "_event"
}

func (e event) node() node {
	words := mapped(strings.Split(e.itemType(), "_"), func(w string) string { return strings.ToUpper(w[:1]) + w[1:] })
	n := node{"__typename": strings.Join(words, ""), "id": nodeID("E", e.id), "actor": e.actor.node(), "createdAt": e.at}
	switch e.kind {
	case "labeled", "unlabeled":
		n["label"] = e.label.node()
	case "renamed":
		n["previousTitle"], n["currentTitle"] = e.from, e.to
	}
	return n
}
