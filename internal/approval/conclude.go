package approval

import (
	"context"
	"fmt"

	"github.com/atelier-works/factory/internal/db"
	"github.com/atelier-works/factory/internal/flow"
	"github.com/atelier-works/factory/internal/github"
	"github.com/atelier-works/factory/internal/item"
	"github.com/atelier-works/factory/internal/post"
	"github.com/atelier-works/factory/internal/work"
)

// conclude acts on an approved draft that is no change, and ends its item.
func (a *Approvals) conclude(r *flow.Run, it work.Item, request db.ApprovalRequest, draft work.Draft) (work.Outcome, error) {
	drafter, err := a.DB.Author(r.Context(), it.ID, "requirements")
	if err != nil {
		return work.Outcome{}, err
	}
	signoff := post.Signoff{Drafter: drafter, By: request.DecidedBy, Note: request.Note}
	if edited := request.EditedDraft; edited != nil {
		signoff.Edits, draft = draft.Changes(*edited), *edited
	}
	filed, err := a.fileParts(r, it, draft, signoff)
	if err != nil {
		return work.Outcome{}, err
	}
	shownAt, err := a.shownAt(r, it, draft)
	if err != nil {
		return work.Outcome{}, err
	}
	reply, err := a.Poster.Comment(r, it, approvedKind(it), post.Conclusion(draft, shownAt, signoff, filed))
	out := ending(draft, reply.URL)
	out.Message = decisionSentence("The draft was", request) + " " + out.Reason.Message
	return out, err
}

func ending(draft work.Draft, replyURL string) work.Outcome {
	switch draft.Outcome {
	case work.DraftSplit:
		return work.Finish("split", fmt.Sprintf("The issue was split into %d parts, each with an item of its own.", len(draft.Parts)),
			"Close the issue once they are done. They are listed at "+replyURL)
	case work.DraftNeedsInfo:
		return work.Finish("needs_info", "The issue's author was asked for more information.",
			"Label the issue again once there is a reply to "+replyURL)
	}
	return work.Finish("answered", "The answer is on the issue.", "Close the issue if that settles it: "+replyURL)
}

// fileParts is the steps that give each part an issue and an item. It returns the issues' numbers by the parts' places.
func (a *Approvals) fileParts(r *flow.Run, it work.Item, draft work.Draft, signoff post.Signoff) (map[int]int, error) {
	filed := map[int]int{}
	for _, place := range draft.FilingOrder() {
		part := draft.Parts[place-1]
		issue, err := a.Poster.Part(r, it, place, part.Title, post.PartText(it.Number, part, signoff, filed))
		if err != nil {
			return nil, err
		}
		if _, err := flow.Commit(r, fmt.Sprintf("start-part-%d", place), a.startPart(it, issue, signoff.By)); err != nil {
			return nil, err
		}
		filed[place] = issue.Number
	}
	return filed, nil
}

// startPart ties the part to the whole, so that whoever may not approve the one may not approve the other.
func (a *Approvals) startPart(whole work.Item, issue github.Issue, approver string) func(context.Context, *db.Tx) (bool, error) {
	return func(ctx context.Context, tx *db.Tx) (bool, error) {
		if err := tx.SavePart(ctx, whole.Repo.ID, issue.Number, whole.Number); err != nil {
			return false, err
		}
		_, created, err := a.Items.Create(ctx, tx, item.Trigger{
			Kind: work.Issue, RepoID: whole.Repo.ID, Number: issue.Number, URL: issue.URL, Workflow: whole.Workflow,
			Snapshot: issue.Snapshot(),
			Actor:    whole.Actor, At: issue.CreatedAt, Message: fmt.Sprintf("A part of %s, whose split %s approved.", whole.Ref(), approver),
		})
		return created, err
	}
}
