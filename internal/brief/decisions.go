package brief

import (
	"context"
	"slices"
	"strings"

	"github.com/atelier-works/factory/internal/db"
	"github.com/atelier-works/factory/internal/prompt"
	"github.com/atelier-works/factory/internal/work"
)

// addApproved adds the requirements as they now stand, and marks when they were drafted.
func (r *Reader) addApproved(ctx context.Context, b *prompt.Brief, issue work.Item) error {
	draft, _, err := r.db.Draft(ctx, issue.ID, issue.Attempt)
	if db.Missing(err) {
		b.Approved = &prompt.Approved{Undrafted: true}
		return nil
	} else if err != nil {
		return err
	}
	draft.Diagrams = nil // they are for people
	request, err := r.db.GetApprovalByKey(ctx, issue.ID, work.DraftKey(issue.Attempt))
	if err != nil && !db.Missing(err) { // requirements that were submitted as finished have none
		return err
	}
	b.Approved = &prompt.Approved{Draft: draft, Note: request.Note}
	described, err := r.db.GetDescription(ctx, issue.ID)
	if err != nil && !db.Missing(err) {
		return err
	}
	if err == nil && described.Description.Amended && issue.PRNumber != 0 {
		current := described.Description.CriteriaTexts()
		gone := slices.DeleteFunc(draft.AcceptanceCriteria, func(criterion string) bool { return slices.Contains(current, criterion) })
		b.Approved.Draft.AcceptanceCriteria, b.Approved.Amended, b.Approved.Replaced = current, true, prompt.Text(strings.Join(gone, "\n"))
	}
	begun, err := r.db.DraftBegun(ctx, issue.ID, issue.Attempt)
	b.Said = append(b.Said, prompt.Saying{Role: prompt.Factory, Act: prompt.Drafted, At: begun})
	return err
}

// saidInFactory lists the notes and reasons given to any item of some issues and pull requests, in any cycle.
func (r *Reader) saidInFactory(ctx context.Context, repoID int64, numbers []int) (said []prompt.Saying, err error) {
	decisions, err := r.db.DecisionsWithNotes(ctx, repoID, numbers)
	if err != nil {
		return nil, err
	}
	for _, d := range decisions {
		act := prompt.Approving
		if d.Status == work.RequestRejected {
			act = prompt.Rejecting
		}
		said = append(said, prompt.Saying{
			Author: prompt.Text(d.DecidedBy), Body: prompt.Text(d.Note), Role: prompt.Maintainer, Act: act, At: *d.DecidedAt,
			Typed: d.DecidedVia != "github", Request: d.Kind, About: prompt.Text(work.Shorten(d.Summary, 500)),
		})
	}
	notes, err := r.db.RetryNotes(ctx, repoID, numbers)
	for _, n := range notes {
		said = append(said, prompt.Saying{
			Author: prompt.Text(n.Actor), Body: prompt.Text(n.Note), Role: prompt.Maintainer, Act: prompt.Retried, At: n.At, Typed: true,
		})
	}
	return said, err
}
