package console

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"html/template"
	"slices"
	"strings"
	"time"

	"github.com/atelier-works/factory/internal/approval"
	"github.com/atelier-works/factory/internal/db"
	"github.com/atelier-works/factory/internal/drawio"
	"github.com/atelier-works/factory/internal/view"
	"github.com/atelier-works/factory/internal/work"
)

// editPatience is how long the page waits to hear whether the issue was edited. Approving asks again.
const editPatience = 3 * time.Second

type approvalPage struct {
	view.Approval
	view.Background
	Item       work.Item
	Path       string // of this page, which may be a signed link
	Open       bool
	Implements bool // approving a draft starts the work
	IssueText  template.HTML
	Diagrams   []diagram
	Change     diff // of a change request
	Revision   diff // from the attempt before
	Edit       diff // of the issue, since it was claimed
	Caution    string
	// Barred says why the viewer cannot decide.
	Barred     string
	GitHub     bool // signing in with it would lift the bar
	MayRedraft bool
	EditDigest string
	Shown      *work.Draft // as it was approved, or else as it was asked
	Edits      diff        // that its approver made
	MayEdit    bool
	Step       view.ItemStep // of a workflow, if that is what asks
	LastDraft  bool          // rejecting it stops the item
}

type diagram struct {
	Name, Problem string
	SVG           template.HTML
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
	page.Revision = parseDiff(page.Background.Revision)
	switch {
	case !mayAct:
		page.Barred = "Deciding takes write access to " + it.Repo.Name + ", and a place in `allowed_users` if that is set."
	case !c.Config().Approval.SelfApproval && v.viewer.Login == "" && it.Kind != work.Audit:
		page.Barred, page.GitHub = "`approval.self_approval` is off, so a decision has to come from a GitHub account.", c.gitHubSignIn()
	}
	switch {
	case request.Draft != nil:
		page.Shown, page.Edits = cmp.Or(request.EditedDraft, request.Draft), parseDiff(request.Edits)
		page.MayEdit = page.Open && page.Barred == ""
		page.LastDraft = work.Redraft(it, c.Config().MaxAttempts, "").To != work.Drafting
		page.Diagrams = draw(request.Draft.Diagrams)
		if page.Open {
			var edit string
			edit, page.Caution = c.editOf(v.Context(), it)
			page.Edit, page.EditDigest = parseDiff(edit), approval.EditDigest(edit)
		}
	case request.Kind == work.ChangeRequest, request.Kind == work.StepRequest:
		if page.Change, err = c.requestDiff(v); err != nil {
			return err
		}
	}
	if request.Kind == work.StepRequest && page.Open {
		if page.Step, err = c.View.CurrentStep(v.Context(), it); err != nil {
			return err
		}
	}
	return show(c, v, "approval", request.Title, page)
}

func approvalPath(v *visit) string {
	if v.viewer.ByLink {
		return fmt.Sprintf("/decide/%d/%s", v.id(), v.PathValue("signature"))
	}
	return fmt.Sprintf("/approvals/%d", v.id())
}

func draw(sources []work.Diagram) []diagram {
	diagrams := make([]diagram, len(sources))
	for i, source := range sources {
		svg, err := drawio.SVG(source.DrawioXML)
		diagrams[i] = diagram{Name: source.Name, SVG: template.HTML(svg)} // drawio escapes all that it takes from the source
		if err != nil {
			diagrams[i].Problem = work.Sentence(err.Error())
		}
	}
	return diagrams
}

func (c *Console) editOf(ctx context.Context, it work.Item) (patch, caution string) {
	ctx, cancel := context.WithTimeout(ctx, editPatience)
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

func (c *Console) downloadDiagram(v *visit) error {
	request, err := c.View.Approval(v.Context(), v.id())
	if err != nil {
		return err
	}
	if _, _, err := c.seenItem(v, request.ItemID); err != nil {
		return err
	}
	index := number(v.PathValue("index"))
	if request.Draft == nil || index >= int64(len(request.Draft.Diagrams)) {
		return errNotFound
	}
	file, err := drawio.File(request.Draft.Diagrams[index].DrawioXML)
	if err != nil {
		return errNotFound
	}
	return v.download(fmt.Sprintf("issue-%d-diagram-%d.drawio", request.Number, index+1), file)
}
