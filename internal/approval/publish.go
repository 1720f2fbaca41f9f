package approval

import (
	"context"
	"fmt"

	"github.com/atelier-works/factory/internal/db"
	"github.com/atelier-works/factory/internal/flow"
	"github.com/atelier-works/factory/internal/post"
	"github.com/atelier-works/factory/internal/work"
)

// publish puts an approved draft on its issue.
func (a *Approvals) publish(r *flow.Run, it work.Item, request db.ApprovalRequest) (work.Outcome, error) {
	draft, err := draftOf(request)
	if err != nil {
		return work.Outcome{}, err
	}
	if !draft.IsChange() {
		return a.conclude(r, it, request, draft)
	}
	text, err := a.approvedPost(r, it, request, draft)
	if err != nil {
		return work.Outcome{}, err
	}
	_, err = a.Poster.Comment(r, it, approvedKind(it), text)
	return work.Outcome{To: work.Approved, Message: decisionSentence("The draft was", request)}, err
}

// approvedKind names the comment that holds an approved draft, in its marker and its step.
func approvedKind(it work.Item) string { return fmt.Sprintf("issue-approved-%d", it.Attempt) }

// shownAt is the address of the comment in which the issue shows an approved draft word for word. It is empty if there is none.
func (a *Approvals) shownAt(r *flow.Run, it work.Item, approved work.Draft) (string, error) {
	if !r.Config.Approval.OnGitHub {
		return "", nil
	}
	return flow.Step(r, "shown-at", func(ctx context.Context) (string, error) {
		drafted, err := flow.LastResult[work.Draft](ctx, a.DB, it.ID, "draft")
		if err != nil || drafted.Text() != approved.Text() {
			return "", err
		}
		shown, _, err := a.Poster.ShownDraft(ctx, it)
		if shown.UpdatedAt.After(shown.CreatedAt) {
			return "", err
		}
		return shown.URL, err
	})
}

// approvedPost is what the issue is told of an approved draft. An edited one is new there, even if the draft was shown.
func (a *Approvals) approvedPost(r *flow.Run, it work.Item, request db.ApprovalRequest, draft work.Draft) (string, error) {
	drafter, err := a.DB.Author(r.Context(), it.ID, "requirements")
	if err != nil {
		return "", err
	}
	if request.EditedDraft != nil {
		return post.EditedRequirements(*request.EditedDraft, drafter, request.DecidedBy, request.Note), nil
	}
	if url, err := a.shownAt(r, it, draft); err != nil || url != "" {
		return post.Approval(url, request.DecidedBy, request.Note), err
	}
	return post.Requirements(draft, drafter, request.DecidedBy, request.Note), nil
}
