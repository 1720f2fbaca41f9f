package pipeline

import (
	"context"

	"github.com/atelier-works/factory/internal/db"
	"github.com/atelier-works/factory/internal/prompt"
	"github.com/atelier-works/factory/internal/work"
)

// approved is the requirements that a person has approved.
type approved struct {
	Draft work.Draft `json:"draft"`
	Note  string     `json:"note"` // the approver's
}

func (s *Stages) readApproved(ctx context.Context, issue work.Item) (a approved, err error) {
	if a.Draft, _, err = s.DB.Draft(ctx, issue.ID, issue.Attempt); err != nil {
		return a, err
	}
	a.Draft.Diagrams = nil // they are for people
	request, err := s.DB.GetApprovalByKey(ctx, issue.ID, work.DraftKey(issue.Attempt))
	if db.Missing(err) { // they were submitted as finished
		return a, nil
	}
	a.Note = request.Note
	return a, err
}

// approvedBehind returns what an item's pull request was opened to meet, or nil if a person opened it.
func (s *Stages) approvedBehind(ctx context.Context, it work.Item) (*approved, error) {
	issue, err := s.DB.IssueBehindPull(ctx, it.Repo.ID, it.Number)
	if db.Missing(err) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	a, err := s.readApproved(ctx, issue.Work())
	return &a, err
}

// text is the draft together with the note, which may overrule it.
func (a *approved) text() prompt.Text {
	switch {
	case a == nil:
		return ""
	case a.Note == "":
		return prompt.Text(a.Draft.Text())
	}
	return prompt.Text(a.Draft.Text() + "\n## Note from the approver, which wins where they differ\n\n" + a.Note + "\n")
}
