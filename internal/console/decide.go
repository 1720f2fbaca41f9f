package console

import (
	"context"
	"slices"
	"strings"

	"github.com/atelier-works/factory/internal/approval"
	"github.com/atelier-works/factory/internal/db"
	"github.com/atelier-works/factory/internal/work"
)

// requestToDecide reads the request in the path, for a viewer who may decide it.
func (c *Console) requestToDecide(v *visit) (db.ApprovalRequest, error) {
	request, err := c.DB.GetApproval(v.Context(), v.id())
	if err != nil {
		return request, err
	}
	return request, c.mayActOn(v, request.ItemID)
}

func (c *Console) decide(v *visit) (string, error) {
	request, err := c.requestToDecide(v)
	if err != nil {
		return "", err
	}
	decision := approval.Decision{
		RequestID: request.ID, Status: work.RequestStatus(v.field("decision")), Digest: v.field("digest"), Note: v.field("note"),
		By: v.viewer.Name, Login: v.viewer.Login, Via: "console", Correction: correction(v), SeenEdit: v.field("edit"),
	}
	if v.viewer.ByLink {
		decision.Via, decision.SeenEdit = "link", ""
	}
	switch {
	case decision.Digest == "" || decision.Status != work.RequestApproved && decision.Status != work.RequestRejected:
		return "", invalid("The form was incomplete. Read the request and decide again.")
	case decision.Status == work.RequestRejected && decision.Note == "":
		return "", invalid("Say what is wrong, since the next try is made from it.")
	}
	if _, err := c.Approvals.Decide(v.Context(), decision); err != nil || v.viewer.ByLink {
		return "/decided/" + v.field("decision"), err
	}
	return c.afterDeciding(v.Context(), request)
}

// afterDeciding is the page that follows the work from here on, which a rejection may have handed to a new item.
func (c *Console) afterDeciding(ctx context.Context, request db.ApprovalRequest) (string, error) {
	it, err := c.DB.Item(ctx, request.ItemID)
	if err != nil || it.Kind != work.Issue {
		return itemPath(it.BudgetID), err
	}
	latest, err := c.DB.LatestItem(ctx, it.Repo.ID, it.Number, it.Kind)
	return itemPath(latest.ID), err
}

// correction is the draft as its editor was left, or nil for a form that has none.
func correction(v *visit) *work.Correction {
	if !v.PostForm.Has("markdown") {
		return nil
	}
	return &work.Correction{
		Summary: new(v.field("summary")), Markdown: new(v.field("markdown")), Answers: v.PostForm["answer"],
		AcceptanceCriteria: slices.Concat(v.PostForm["criterion"], strings.Split(v.field("more_criteria"), "\n")),
	}
}

// decided is where a signed link ends, since it opens nothing once it is used.
func (c *Console) decided(v *visit) error {
	switch work.RequestStatus(v.PathValue("decision")) {
	case work.RequestApproved:
		return show(c, v, "message", "Approved", "factory goes on from here. You can close this page.")
	case work.RequestRejected:
		return show(c, v, "message", "Rejected", "factory has your reason. You can close this page.")
	default:
		return errNotFound
	}
}

func (c *Console) redraft(v *visit) (string, error) {
	request, err := c.requestToDecide(v)
	if err != nil {
		return "", err
	}
	it, err := c.Approvals.Redraft(v.Context(), request.ItemID, v.field("edit"), v.viewer.Name)
	return itemPath(it.ID), err
}
