package change

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/atelier-works/factory/internal/db"
	"github.com/atelier-works/factory/internal/flow"
	"github.com/atelier-works/factory/internal/work"
)

// moved is kept work on a newer base.
type moved[R Reply] struct {
	progress[R]
	// Approved says that a person approved the same change, for the same reasons, on the older base.
	Approved bool `json:"approved"`
}

// Move lays the item's kept work on the job's base, which is newer than the one that it was
// made on, and goes on with the loop from there. The agent runs only if the checks then fail.
func Move[R Reply](r *flow.Run, e *Editor, job Job) (Made[R], error) {
	l := newLoop[R](r, e, job)
	keep := func(ctx context.Context, tx *db.Tx, m moved[R]) error { return l.keep(ctx, tx, m.progress) }
	m, err := flow.StepAndSave(r, job.Prefix+"move", l.move, keep, flow.Policy{Retry: work.Afresh})
	if err != nil || m.SHA == "" {
		return Made[R]{Reply: m.Reply, Agent: m.Agent}, err
	}
	now := m.progress
	if now.Feedback == "" {
		if now, err = l.check(0, now); err != nil {
			return Made[R]{}, err
		}
	}
	if now.Passed {
		return l.conclude(now, m.Approved && now.SHA == m.SHA)
	}
	return l.rounds(now)
}

func (l *loop[R]) move(ctx context.Context) (moved[R], error) {
	it := l.job.Item
	kept, err := resume[R](ctx, l.Editor, l.job)
	if err != nil {
		return moved[R]{}, err
	}
	if kept.SHA == "" {
		return moved[R]{}, work.NewStop(work.NeedsHuman, work.Afresh, "base_rewritten",
			"The base branch was rewritten, and no longer has the commit that the change was made on.",
			"Run `factory retry {id}`, and the agent makes the change again.")
	}
	if err := l.Spaces.Ensure(ctx, it, kept.SHA, l.job.Base); err != nil {
		return moved[R]{}, err
	}
	tree, conflicts, err := l.mirror().Merge(ctx, kept.SHA, l.job.Base)
	if err != nil {
		return moved[R]{}, err
	}
	if len(conflicts) > 0 {
		return moved[R]{}, work.NewStop(work.NeedsHuman, work.Afresh, "workflow_permission",
			fmt.Sprintf("GitHub refuses a branch with older workflows than the base's, and the change conflicts with the present base in %s.",
				work.Shorten(strings.Join(conflicts, ", "), 500)),
			"Give the token the Workflows permission (`workflow` for a classic one), then run `factory retry {id}`.")
	}
	now := progress[R]{
		Task: kept.Task, Agent: kept.Agent, Retries: it.Retries, Reply: kept.Reply, Lead: kept.Lead, Turn: kept.Turn, Told: kept.Told, Steered: kept.Steered,
	}
	now, faults, err := l.recordTree(ctx, now, tree)
	return moved[R]{now.refusedFor(faults), kept.Decision == work.RequestApproved && slices.Equal(now.Asks, kept.Asks)}, err
}
