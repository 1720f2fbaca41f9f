package github

import (
	"cmp"
	"context"
	"slices"
	"time"

	gh "github.com/google/go-github/v88/github"
	"github.com/shurcooL/githubv4"
)

// LabelEvent is a label being put on or taken off.
type LabelEvent struct {
	ID    int64
	Label string
	// Added is true for "labeled" and false for "unlabeled".
	Added bool
	// Actor is zero for a deleted account.
	Actor User
	At    time.Time
}

// LabelEvents lists all label events of an issue or a pull request, oldest first.
func (c *Client) LabelEvents(ctx context.Context, number int) ([]LabelEvent, error) {
	rest := c.rest()
	all, err := allPages(func(page gh.ListOptions) ([]*gh.IssueEvent, *gh.Response, error) {
		return rest.Issues.ListIssueEvents(ctx, c.owner, c.name, number, &page)
	})
	var events []LabelEvent
	for _, event := range all {
		if kind := event.GetEvent(); kind == "labeled" || kind == "unlabeled" {
			events = append(events, LabelEvent{
				ID:    event.GetID(),
				Label: event.GetLabel().GetName(),
				Added: kind == "labeled",
				Actor: userFrom(event.GetActor()),
				At:    event.GetCreatedAt().Time,
			})
		}
	}
	slices.SortFunc(events, func(a, b LabelEvent) int { return cmp.Or(a.At.Compare(b.At), cmp.Compare(a.ID, b.ID)) })
	return events, readError("read the label events of "+c.ref(number), err)
}

// Edit is a change to the text of an issue or a pull request.
type Edit struct {
	// Title is true for the title and false for the body.
	Title bool
	// Editor is zero for a deleted account.
	Editor User
	At     time.Time
}

type editHistory struct {
	LastEditedAt     time.Time
	Editor           actor
	UserContentEdits struct {
		Nodes []struct {
			EditedAt time.Time
			Editor   actor
		}
		PageInfo pageInfo
	} `graphql:"userContentEdits(first: 100, after: $bodies)"`
	TimelineItems struct {
		Nodes []struct {
			Renamed struct {
				CreatedAt time.Time
				Actor     actor
			} `graphql:"... on RenamedTitleEvent"`
		}
		PageInfo pageInfo
	} `graphql:"timelineItems(first: 100, after: $titles, itemTypes: [RENAMED_TITLE_EVENT])"`
}

type editsQuery struct {
	identity
	Item struct {
		Kind  string      `graphql:"__typename"`
		Issue editHistory `graphql:"... on Issue"`
		Pull  editHistory `graphql:"... on PullRequest"`
	} `graphql:"issueOrPullRequest(number: $number)"`
}

// Edits lists the edits of an issue or a pull request, oldest first. Once a body
// has been edited, GitHub also lists its first version, as an edit by the author
// at the time of creation. Times are in whole seconds.
func (c *Client) Edits(ctx context.Context, number int) ([]Edit, error) {
	action := "read the edits of " + c.ref(number)
	vars := variables{"number": githubv4.Int(number), "bodies": firstPage(), "titles": firstPage()}
	var edits []Edit
	for range maxPages {
		found, err := queryRepository[editsQuery](ctx, c, vars)
		if err := requireComplete(found.Item.Kind != "", err); err != nil {
			return nil, readError(action, err)
		}
		history := found.Item.Issue
		if found.Item.Kind == "PullRequest" {
			history = found.Item.Pull
		}
		for _, node := range history.UserContentEdits.Nodes {
			edits = append(edits, Edit{Editor: node.Editor.user(), At: node.EditedAt})
		}
		for _, node := range history.TimelineItems.Nodes {
			edits = append(edits, Edit{Title: true, Editor: node.Renamed.Actor.user(), At: node.Renamed.CreatedAt})
		}
		moreBodies := history.UserContentEdits.PageInfo.advance(vars, "bodies")
		moreTitles := history.TimelineItems.PageInfo.advance(vars, "titles")
		if moreBodies || moreTitles {
			continue
		}
		// The history may be absent, but the last edit is always on record.
		if last := (Edit{Editor: history.Editor.user(), At: history.LastEditedAt}); !last.At.IsZero() && !slices.Contains(edits, last) {
			edits = append(edits, last)
		}
		slices.SortStableFunc(edits, func(a, b Edit) int { return a.At.Compare(b.At) })
		return edits, nil
	}
	return nil, readError(action, errTooManyPages)
}
