package approval

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/atelier-works/factory/internal/db"
	"github.com/atelier-works/factory/internal/work"
)

// words is what a person said with a decision, as it is stored.
type words struct {
	note   string
	edited *work.Draft // nil if the draft stands as it was asked
}

// wordsOf applies a decision's correction. With a rejection it joins the reason, so that the next draft is made from both.
func (a *Approvals) wordsOf(request db.ApprovalRequest, d Decision) (words, error) {
	said := words{note: a.DB.Storable(strings.TrimSpace(d.Note))}
	if d.Correction == nil {
		return said, nil
	}
	if request.Kind != work.RequirementsRequest {
		return said, work.Refuse("invalid", fmt.Sprintf("draft: approval %d is about no draft, so there is none to edit; give a note instead", request.ID))
	}
	drafted, err := draftOf(request)
	if err != nil {
		return said, err
	}
	edited, err := drafted.Corrected(*d.Correction)
	if err != nil || edited == nil {
		return said, err
	}
	edited.Summary, edited.Markdown = a.DB.Storable(edited.Summary), a.DB.Storable(edited.Markdown)
	for i, criterion := range edited.AcceptanceCriteria {
		edited.AcceptanceCriteria[i] = a.DB.Storable(criterion)
	}
	if d.Status == work.RequestApproved {
		said.edited = edited
		return said, drafted.CheckCriteriaKept(*edited)
	}
	changes := strings.ReplaceAll(strings.TrimSpace(drafted.Changes(*edited)), "\n", "\n    ")
	said.note += "\n\nMy corrections to the draft:\n\n    " + changes
	return said, nil
}

// newTo reports whether the words hold something that a decided request does not.
func (w words) newTo(request db.ApprovalRequest) bool {
	return w.note != "" && w.note != request.Note ||
		w.edited != nil && (request.EditedDraft == nil || w.edited.Text() != request.EditedDraft.Text())
}

func draftOf(request db.ApprovalRequest) (draft work.Draft, err error) {
	if err := json.Unmarshal(request.Payload, &draft); err != nil {
		return draft, fmt.Errorf("decode the draft of approval %d: %w", request.ID, err)
	}
	return draft, nil
}

// adoptEdited makes an edited draft the one that every later stage is given.
func adoptEdited(ctx context.Context, tx *db.Tx, it work.Item, edited *work.Draft) error {
	if edited == nil {
		return nil
	}
	encoded, err := json.Marshal(edited)
	if err != nil {
		return fmt.Errorf("encode the edited draft: %w", err)
	}
	return tx.SaveDraft(ctx, it.ID, it.Attempt, encoded)
}
