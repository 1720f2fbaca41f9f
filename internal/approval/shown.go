package approval

import (
	"context"

	"github.com/atelier-works/factory/internal/flow"
	"github.com/atelier-works/factory/internal/work"
)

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
