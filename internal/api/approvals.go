package api

import (
	"net/http"
	"strings"

	"github.com/atelier-works/factory/internal/approval"
	"github.com/atelier-works/factory/internal/view"
	"github.com/atelier-works/factory/internal/work"
)

// Approve is the body of an approval.
type Approve struct {
	Digest string           `json:"digest,omitempty"`
	Note   string           `json:"note,omitempty"`
	Draft  *work.Correction `json:"draft,omitempty" jsonschema:"Changes to a draft. What is approved, posted and built is then the edited text."`
}

// Reject is the body of a rejection.
type Reject struct {
	Reason string `json:"reason"`
	Digest string `json:"digest,omitempty"`
}

func (a *API) approvalRoutes() {
	route(a, http.MethodGet, "/approvals", "List approval requests", a.listApprovals).
		with(choice("status", work.RequestStatuses()), query("item_id", "integer", "Those of one item.")).with(onIssue()...).with(paging()...)
	route(a, http.MethodGet, "/approvals/{id}", "Read an approval request", a.getApproval)
	route(a, http.MethodPost, "/approvals/{id}/approve", "Approve a request", a.approve)
	route(a, http.MethodPost, "/approvals/{id}/reject", "Reject a request", a.reject)
}

func (a *API) listApprovals(r *request, _ none) (view.Approvals, error) {
	filter := view.ApprovalFilter{
		Status: oneOf(r, "status", work.RequestStatuses()...),
		ItemID: r.optional("item_id", maxID), Repo: r.repo(), Number: r.number(),
	}
	page := r.page()
	if r.err != nil {
		return view.Approvals{}, r.err
	}
	return a.View.Approvals(r.Context(), filter, page)
}

func (a *API) getApproval(r *request, _ none) (view.Approval, error) {
	return byID(r, "approval", func(id int64) (view.Approval, error) { return a.View.Approval(r.Context(), id) })
}

func (a *API) approve(r *request, in Approve) (view.Approval, error) {
	return a.decide(r, approval.Decision{Status: work.RequestApproved, Digest: in.Digest, Note: in.Note, Correction: in.Draft})
}

func (a *API) reject(r *request, in Reject) (view.Approval, error) {
	if strings.TrimSpace(in.Reason) == "" {
		r.wrong("reason", "say what is wrong, since the next try is made from it")
	}
	return a.decide(r, approval.Decision{Status: work.RequestRejected, Digest: in.Digest, Note: in.Reason})
}

func (a *API) decide(r *request, decision approval.Decision) (view.Approval, error) {
	return byID(r, "approval", func(id int64) (view.Approval, error) {
		decision.RequestID, decision.By, decision.Via = id, r.actor(), r.via()
		if _, err := a.Approvals.Decide(r.Context(), decision); err != nil {
			return view.Approval{}, err
		}
		return a.View.Approval(r.Context(), id)
	})
}
