package view

import (
	"cmp"
	"context"
	"encoding/json"
	"time"

	"github.com/atelier-works/factory/internal/db"
	"github.com/atelier-works/factory/internal/work"
)

// Approval is a request for a decision.
type Approval struct {
	ID        int64              `json:"id"`
	ItemID    int64              `json:"item_id"`
	Kind      work.RequestKind   `json:"kind"`
	Status    work.RequestStatus `json:"status"`
	Digest    string             `json:"digest"`
	CreatedAt time.Time          `json:"created_at"`
	ExpiresAt time.Time          `json:"expires_at"`

	Repo    string      `json:"repo"`
	Number  int         `json:"number"`
	Title   string      `json:"title"`
	Summary string      `json:"summary"`
	Body    string      `json:"body"`            // Markdown
	Draft   *work.Draft `json:"draft,omitempty"` // for requirements
	Outlook             // for requirements that wait

	DecidedAt  *time.Time `json:"decided_at"`
	DecidedBy  string     `json:"decided_by"`
	DecidedVia string     `json:"decided_via"`
	Note       string     `json:"note"` // or the reason for rejecting

	EditedDraft *work.Draft `json:"edited_draft,omitempty" jsonschema:"What was approved, if the approver changed the draft."`
	Edits       string      `json:"edits,omitempty" jsonschema:"What the approver changed, as a diff."`
}

// Outcome is the status, together with whether the draft was changed.
func (a Approval) Outcome() string {
	if a.EditedDraft != nil {
		return "edited and " + string(a.Status)
	}
	return string(a.Status)
}

// Ref names the issue or pull request that the request is about.
func (a Approval) Ref() string { return refOf(a.ItemID, a.Repo, a.Number) }

// Approvals is a page of requests.
type Approvals struct {
	Approvals []Approval `json:"approvals"`
	Next      string     `json:"next"`
}

// ApprovalFilter narrows a list of requests. A zero field matches everything.
type ApprovalFilter struct {
	Status work.RequestStatus
	ItemID int64
	Repo   string
	Number int
}

// Approvals lists requests.
func (v Reader) Approvals(ctx context.Context, filter ApprovalFilter, page Page) (Approvals, error) {
	rows, err := v.DB.ListApprovals(ctx, db.ListApprovalsParams{
		Status: string(filter.Status), ItemID: filter.ItemID, Repo: filter.Repo, Number: filter.Number,
		Before: page.before(), PageSize: page.size(),
	})
	var list Approvals
	list.Approvals, list.Next = paged(page, rows, approvalOf, func(a Approval) int64 { return a.ID })
	return list, err
}

// Approval reads one request.
func (v Reader) Approval(ctx context.Context, id int64) (Approval, error) {
	rows, err := v.DB.ListApprovals(ctx, db.ListApprovalsParams{ID: id, Before: id + 1, PageSize: 1})
	return only(rows, err, approvalOf)
}

func approvalOf(row db.ListApprovalsRow) Approval {
	r := row.ApprovalRequest
	approval := Approval{
		ID: r.ID, ItemID: r.ItemID, Kind: r.Kind, Status: r.Status, Digest: r.Digest, CreatedAt: r.CreatedAt, ExpiresAt: r.ExpiresAt,
		Repo: row.RepoName, Number: row.Number, Title: row.Title, Summary: r.Summary, Body: r.Body,
		DecidedAt: r.DecidedAt, DecidedBy: r.DecidedBy, DecidedVia: r.DecidedVia, Note: r.Note,
		Outlook: Outlook{Baseline: row.Verdict, BaselinePending: row.BaselinePending},
	}
	var draft work.Draft
	if r.Kind == work.RequirementsRequest && json.Unmarshal(r.Payload, &draft) == nil {
		approval.Draft = &draft
		if r.EditedDraft != nil {
			approval.EditedDraft, approval.Edits = r.EditedDraft, draft.Changes(*r.EditedDraft)
		}
	}
	var proposal work.Proposal
	if r.Kind == work.ProposalRequest && json.Unmarshal(r.Payload, &proposal) == nil {
		approval.Title = cmp.Or(proposal.Title, approval.Title)
	}
	return approval
}
