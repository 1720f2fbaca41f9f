package view

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/atelier-works/factory/internal/db"
	"github.com/atelier-works/factory/internal/work"
)

// Need is something that waits for a person.
type Need struct {
	Sort  NeedSort
	ID    int64 // of the request, the notice or the item
	Since time.Time
	Title string
	Ref   string
	Text  string

	FirstID   int64            // the item that began a stopped item's work
	RepoID    int64            // of a stopped item or a notice
	Standing  work.Standing    // of a stopped item or a pull request
	Request   work.RequestKind // of an approval
	ExpiresAt time.Time        // of an approval
	URL       string           // of a pull request

	Active bool // the item has not stopped, so it cannot be dismissed
}

// NeedSort says what a person is needed for.
type NeedSort string

// The sorts of need.
const (
	NeedsDecision NeedSort = "decision"
	NeedsRetry    NeedSort = "retry"
	NeedsNotice   NeedSort = "notice"
	NeedsPull     NeedSort = "pull" // one that is ready, or that factory cannot take further
)

// Inbox is what waits for a person, oldest first.
type Inbox struct {
	Needs []Need
	More  bool // some sort has more than is listed
}

const (
	needsPerSort = 50
	// stoppedFor is how long a stopped item stays in the inbox if nobody retries it.
	stoppedFor = 14 * 24 * time.Hour
)

// Inbox reads what waits for a person.
func (v Reader) Inbox(ctx context.Context, scope Scope) (Inbox, error) {
	const most = needsPerSort + 1 // the extra one tells whether there is more
	approvals, approvalsErr := v.DB.InboxApprovals(ctx, scope.All, scope.RepoIDs, most)
	stopped, stoppedErr := v.DB.InboxStopped(ctx, db.InboxStoppedParams{
		Within: stoppedFor, Everything: scope.All, Repos: scope.RepoIDs, PageSize: most,
	})
	notices, noticesErr := v.DB.InboxNotices(ctx, scope.All, scope.RepoIDs, most)
	pulls, pullsErr := v.DB.InboxPulls(ctx, scope.All, scope.RepoIDs, most)

	var inbox Inbox
	for _, needs := range [][]Need{all(approvals, decisionNeed), all(stopped, retryNeed), all(notices, noticeNeed), all(pulls, pullNeed)} {
		inbox.Needs = append(inbox.Needs, needs[:min(len(needs), needsPerSort)]...)
		inbox.More = inbox.More || len(needs) > needsPerSort
	}
	slices.SortStableFunc(inbox.Needs, func(a, b Need) int { return a.Since.Compare(b.Since) })
	return inbox, errors.Join(approvalsErr, stoppedErr, noticesErr, pullsErr)
}

func decisionNeed(row db.InboxApprovalsRow) Need {
	summary, _, _ := strings.Cut(row.Summary, "\n\n")
	return Need{
		Sort: NeedsDecision, ID: row.ID, Since: row.CreatedAt, Title: row.Title, Text: work.Line(summary),
		Ref: refOf(row.ItemID, row.RepoName, row.Number), Request: row.Kind, ExpiresAt: row.ExpiresAt,
	}
}

func retryNeed(row db.InboxStoppedRow) Need {
	return Need{
		Sort: NeedsRetry, ID: row.ID, Active: row.Standing.Blocked(), FirstID: row.FirstID, Since: row.UpdatedAt,
		Title: row.Title, Text: work.Shorten(work.Line(row.Standing.Why), 300),
		Ref: refOf(row.ID, row.RepoName, row.Number), RepoID: db.Or0(row.RepoID), Standing: *row.Standing,
	}
}

func noticeNeed(row db.Notice) Need {
	return Need{Sort: NeedsNotice, ID: row.ID, Since: row.CreatedAt, Title: cmp.Or(row.Title, row.Code), Text: causeAndRemedy(row), RepoID: db.Or0(row.RepoID)}
}

func pullNeed(row db.InboxPullsRow) Need {
	return Need{
		Sort: NeedsPull, ID: row.ID, Since: row.Since, Title: row.Title, Text: row.Standing.Why,
		Ref: work.IssueRef{Repo: row.RepoName, Number: row.Number}.String(), URL: row.URL, Standing: *row.Standing,
	}
}

// WaitingLabel is a label that factory has seen, and cannot take up yet.
type WaitingLabel struct {
	Ref      string
	WaitsFor string
	Since    time.Time
}

// WaitingLabels lists the oldest of them.
func (v Reader) WaitingLabels(ctx context.Context, scope Scope) ([]WaitingLabel, error) {
	rows, err := v.DB.WaitingLabels(ctx, scope.All, scope.RepoIDs, needsPerSort)
	return all(rows, func(row db.WaitingLabelsRow) WaitingLabel {
		return WaitingLabel{Ref: work.IssueRef{Repo: row.RepoName, Number: row.Number}.String(), WaitsFor: row.WaitReason, Since: row.Since}
	}), err
}
