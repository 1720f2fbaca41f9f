package pipeline

import (
	"fmt"

	"github.com/atelier-works/factory/internal/github"
	"github.com/atelier-works/factory/internal/work"
	"github.com/atelier-works/factory/internal/workspace"
)

// mayRun reports whether a review may run a pull request's code. carried says that the pull request is
// factory's own, or a dependency update that it looks after. Any other runs only in the review that
// a label asked for: not in a later one that follows by itself, nor in a preview.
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
		Record: v.outcomeSaver(v.item.ID),
	}
	plan.ShareSetupOf(b.Scope.Base)
	return plan
}
