package pipeline

import (
	"context"
	"fmt"

	"github.com/atelier-works/factory/internal/github"
	"github.com/atelier-works/factory/internal/work"
	"github.com/atelier-works/factory/internal/workspace"
)

// mayRun reports whether a review may run a pull request's code. Unless factory carries it, it runs only
// for the label that asks for it: not for a review that follows by itself, nor for a preview.
func mayRun(it work.Item, pull github.Pull, carried bool) bool {
	labelled := it.ParentID == 0 && it.Actor != ""
	return !pull.Fork && (carried || labelled)
}

// workspace is where one part is read. Setup runs where it would for a fix of the same pull request.
func (v *reviewer) workspace(step string) workspace.Plan {
	b := v.brief
	plan := workspace.Plan{
		Item: v.item, Suffix: step, Source: b.Source, Foreign: b.Approved == nil, Attachments: b.Talk.Attachments,
		Branch: fmt.Sprintf("factory/review-%d-%s", v.item.ID, step), Base: b.Scope.Head,
		Record: func(ctx context.Context, outcome workspace.Outcome) error {
			return outcome.Save(ctx, v.DB.Queries, v.item.ID)
		},
	}
	plan.ShareSetupOf(b.Scope.Base)
	return plan
}
