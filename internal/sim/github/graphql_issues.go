package github

import (
	"slices"
	"strings"
	"time"
)

// The nodes hold the fields that factory selects. githubtest names any that is lacking.

type queryNode struct {
	Viewer     actorNode
	Repository resolver[repoArgs, repoNode]
	Node       resolver[struct{ ID string }, anyNode]
}

type repoArgs struct{ Owner, Name string }

func (c *call) queryNode() queryNode {
	return queryNode{
		// The viewer is always a User, so a bot keeps its suffix here.
		Viewer:     actorNode{Typename: kindUser, DatabaseID: c.token.user.ID, Login: c.token.user.Login},
		Repository: c.repoNode,
		Node:       c.nodeByID,
	}
}

type actorNode struct {
	Typename, Login string
	DatabaseID      int64
}

func (u *User) node() *actorNode {
	if u == nil || u.deleted {
		return nil
	}
	return &actorNode{Typename: u.kind, DatabaseID: u.ID, Login: strings.TrimSuffix(u.Login, "[bot]")}
}

type repoNode struct {
	DatabaseID                      int64
	NameWithOwner                   string
	IsArchived                      bool
	PullRequest, IssueOrPullRequest resolver[numberArgs, issueNode]
	Issues, PullRequests            resolver[issuesArgs, connection[issueNode]]
	Labels                          resolver[pageArgs, connection[labelNode]]
}

type numberArgs struct{ Number int }

type issuesArgs struct {
	pageArgs
	States, Labels []string
}

func (c *call) repoNode(args repoArgs) (*repoNode, *queryError) {
	name := args.Owner + "/" + args.Name
	r := c.s.repo(name)
	if !c.token.sees(r) {
		return nil, missing("a Repository with the name '%s'", name)
	}
	one := func(what string, fits func(*Issue) bool) resolver[numberArgs, issueNode] {
		return func(args numberArgs) (*issueNode, *queryError) {
			if i := r.issue(args.Number); i.exists() && fits(i) {
				return new(c.issueNode(i)), nil
			}
			return nil, missing("%s with the number of %d", what, args.Number)
		}
	}
	many := func(fits func(*Issue) bool) resolver[issuesArgs, connection[issueNode]] {
		return func(args issuesArgs) (*connection[issueNode], *queryError) {
			issues := filtered(r.issues, func(i *Issue) bool { return i.exists() && fits(i) && args.match(i) })
			return paginate(args.pageArgs, issues, c.issueNode)
		}
	}
	isIssue, isPull := func(i *Issue) bool { return i.pull == nil }, func(i *Issue) bool { return i.pull != nil }
	return &repoNode{
		DatabaseID: r.ID, NameWithOwner: r.fullName(), IsArchived: r.archived,
		PullRequest:        one("a PullRequest", isPull),
		IssueOrPullRequest: one("an issue or pull request", func(*Issue) bool { return true }),
		Issues:             many(isIssue),
		PullRequests:       many(isPull),
		Labels:             listOf(r.labels, func(l *label) labelNode { return labelNode{l.name} }),
	}, nil
}

// match takes any of the labels, where REST wants all of them.
func (args issuesArgs) match(i *Issue) bool {
	state := strings.ToUpper(i.stateName())
	if i.pull != nil && i.pull.mergedBy != nil {
		state = "MERGED"
	}
	has := func(name string) bool { return findLabel(i.labels, name) != nil }
	return (args.States == nil || slices.Contains(args.States, state)) && (args.Labels == nil || slices.ContainsFunc(args.Labels, has))
}

// issueNode is an issue or a pull request.
type issueNode struct {
	mergeNode
	Typename         string
	Number           int
	UpdatedAt        time.Time
	LastEditedAt     *time.Time
	Editor           *actorNode
	Labels           resolver[pageArgs, connection[labelNode]]
	UserContentEdits resolver[pageArgs, connection[editNode]]
	TimelineItems    resolver[timelineArgs, connection[renameNode]]
	ReviewThreads    resolver[pageArgs, connection[threadNode]]
}

type labelNode struct{ Name string }

type editNode struct {
	EditedAt time.Time
	Editor   *actorNode
}

func (c *call) issueNode(i *Issue) issueNode {
	edits := slices.Clone(i.text.edits)
	slices.Reverse(edits) // GitHub lists the newest first
	n := issueNode{
		Typename: "Issue", Number: i.Number, UpdatedAt: i.updated, TimelineItems: i.timeline,
		Labels:           listOf(i.labels, func(l *label) labelNode { return labelNode{l.name} }),
		UserContentEdits: listOf(edits, func(e edit) editNode { return editNode{e.at, e.by.node()} }),
	}
	if len(edits) > 0 {
		n.LastEditedAt, n.Editor = &edits[0].at, edits[0].by.node()
	}
	var threads []*thread
	if i.pull != nil {
		n.Typename, n.mergeNode = "PullRequest", i.pull.mergeNode()
		threads = filtered(i.pull.threads, func(t *thread) bool { return t.comments[0].review.visibleTo(c.token.user) })
	}
	n.ReviewThreads = listOf(threads, (*thread).node)
	return n
}

type timelineArgs struct {
	pageArgs
	ItemTypes []string
}

type renameNode struct {
	Typename  string
	CreatedAt time.Time
	Actor     *actorNode
}

func (i *Issue) timeline(args timelineArgs) (*connection[renameNode], *queryError) {
	if !slices.Equal(args.ItemTypes, []string{"RENAMED_TITLE_EVENT"}) {
		return nil, &queryError{Message: "The timeline is served for RENAMED_TITLE_EVENT only"}
	}
	renames := filtered(i.events, func(e event) bool { return e.kind == "renamed" })
	return paginate(args.pageArgs, renames, func(e event) renameNode { return renameNode{"RenamedTitleEvent", e.at, e.actor.node()} })
}
