package console

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"html/template"
	"time"

	"github.com/atelier-works/factory/internal/approval"
	"github.com/atelier-works/factory/internal/view"
	"github.com/atelier-works/factory/internal/work"
)

// editTimeout is how long the page waits to hear whether the issue was edited. Approving asks again.
const editTimeout = 3 * time.Second

type approvalPage struct {
	view.Approval
	view.Background
	Item      work.Item
	Path      string // of this page, which may be a signed link
	IssueText template.HTML
	Revision  diff // from the attempt before

	// What the viewer can do.
	Open       bool
	Barred     string // why the viewer cannot decide
	GitHub     bool   // signing in with it would lift the bar
	MayRedraft bool
	MayEdit    bool

	// For a draft.
	Shown      *work.Draft // as it was approved, or else as it was asked
	Edits      diff        // that its approver made
	Diagrams   []diagram
	Implements bool // approving it starts the work
	LastDraft  bool // rejecting it stops the item
	IssueEdit  diff // since the issue was claimed
	EditDigest string
	Caution    string

	// For a change, or a step of a workflow.
	Change diff
	Step   view.ItemStep
}

func (c *Console) approvalPage(v *visit) error {
	request, err := c.View.Approval(v.Context(), v.id())
	if err != nil {
		return err
	}
	it, mayAct, err := c.seenItem(v, request.ItemID)
	if err != nil {
		return err
	}
	if err := c.follow(v, view.Subject{ItemID: it.ID}, approvalPath(v)); err != nil {
		return err
	}
	page := approvalPage{
		Approval: request, Item: it, Path: approvalPath(v),
		Implements: c.Config().Implement.Enabled, MayRedraft: mayAct && v.viewer.SignedIn(),
		Open: request.Status == work.RequestPending && time.Now().Before(request.ExpiresAt),
	}
	if page.Background, err = c.View.Background(v.Context(), request); err != nil {
		return err
	}
	if page.IssueText, err = c.issueText(v.Context(), it, page.Path); err != nil {
		return err
	}
	page.Revision = layOutTexts(page.Background.Revision)
	switch {
	case !mayAct:
		page.Barred = "Deciding takes write access to " + it.Repo.Name + ", and a place in `allowed_users` if that is set."
	case !c.Config().Approval.SelfApproval && v.viewer.Login == "" && it.Kind != work.Audit:
		page.Barred, page.GitHub = "`approval.self_approval` is off, so a decision has to come from a GitHub account.", c.gitHubSignIn()
	}
	if err := c.readSubject(v, &page); err != nil {
		return err
	}
	return show(c, v, "approval", request.Title, page)
}

// readSubject gives the page what its request asks about: a draft, or a change and the step that made it.
func (c *Console) readSubject(v *visit, page *approvalPage) (err error) {
	switch {
	case page.Draft != nil:
		page.Shown, page.Edits = cmp.Or(page.EditedDraft, page.Draft), layOutTexts(page.Approval.Edits)
		page.MayEdit = page.Open && page.Barred == ""
		page.LastDraft = work.Redraft(page.Item, c.Config().MaxAttempts, "").To != work.Drafting
		page.Diagrams = drawDiagrams(page.Draft.Diagrams)
		if page.Open {
			var edit string
			edit, page.Caution = c.issueEdit(v.Context(), page.Item)
			page.IssueEdit, page.EditDigest = layOutTexts(edit), approval.EditDigest(edit)
		}
	case page.Kind == work.ChangeRequest, page.Kind == work.StepRequest:
		if page.Change, err = c.requestDiff(v); err != nil {
			return err
		}
	}
	if page.Kind == work.StepRequest && page.Open {
		page.Step, err = c.View.CurrentStep(v.Context(), page.Item)
	}
	return err
}

func approvalPath(v *visit) string {
	if v.viewer.ByLink {
		return fmt.Sprintf("/decide/%d/%s", v.id(), v.PathValue("signature"))
	}
	return fmt.Sprintf("/approvals/%d", v.id())
}

// issueEdit returns how the issue was edited since it was claimed, or a caution if that is unknown.
func (c *Console) issueEdit(ctx context.Context, it work.Item) (patch, caution string) {
	ctx, cancel := context.WithTimeout(ctx, editTimeout)
	defer cancel()
	patch, err := c.Approvals.Edit(ctx, it)
	if refusal, ok := errors.AsType[*work.Refusal](err); ok {
		return "", onPage(refusal.Message) + "."
	}
	if err != nil {
		return "", "GitHub did not answer, so it is unknown whether the issue was edited. Approving asks again."
	}
	return patch, ""
}
