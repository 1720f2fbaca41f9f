package pipeline

import (
	"cmp"
	"context"
	"strings"

	"github.com/atelier-works/factory/internal/db"
	"github.com/atelier-works/factory/internal/flow"
	"github.com/atelier-works/factory/internal/post"
	"github.com/atelier-works/factory/internal/work"
)

// descriptionUpdate is what a fix or a repair changes in a description. What is zero stays as it was.
type descriptionUpdate struct {
	Title    string
	Summary  string
	Criteria []string
	Evidence []work.Evidence
	Verdict  work.Verdict
}

// describe is the steps that bring factory's own part of the description up to date.
// The commit stands even if GitHub refuses that, and the sentence that it returns then says so.
func (p pass) describe(update descriptionUpdate) (trouble string, err error) {
	if p.Approved == nil { // a person's description is theirs
		return "", nil
	}
	type rewrite struct {
		ItemID int64        `json:"item_id"` // the issue's
		Old    post.Heading `json:"old"`
		New    post.Heading `json:"new"`
	}
	text, err := flow.Commit(p.r, p.prefix+"description", func(ctx context.Context, tx *db.Tx) (rewrite, error) {
		row, err := tx.IssueBehindPull(ctx, p.it.Repo.ID, p.it.Number)
		if err != nil {
			return rewrite{}, err
		}
		issue := row.Work()
		stored, err := tx.GetDescription(ctx, issue.ID)
		if db.Missing(err) { // release 1 opened it
			stored.Description.SetCriteria(p.Approved.Draft.AcceptanceCriteria, nil)
			stored.Written = p.Poster.Description(issue, stored.Description)
		} else if err != nil {
			return rewrite{}, err
		}
		next := rewrite{ItemID: issue.ID, Old: post.Heading{Title: stored.Description.Title, Body: stored.Written}}
		update.apply(&stored.Description)
		if update.Verdict.SHA != "" {
			agents, err := tx.AgentsThatEdited(ctx, p.it.ID)
			if err != nil {
				return rewrite{}, err
			}
			stored.Description.Credit(agents)
		}
		next.New = post.Heading{Title: stored.Description.Title, Body: p.Poster.Description(issue, stored.Description)}
		return next, tx.SaveDescription(ctx, issue.ID, stored.Description, stored.Written)
	})
	if err != nil || text.New == text.Old {
		return "", err
	}
	if err := p.Poster.Redescribe(p.r, p.it, text.Old, text.New); flow.IsWait(err) {
		return "", err
	} else if err != nil {
		return post.Blocks("The description is out of date, since GitHub refused the new one.", work.Sentence(err.Error())), nil
	}
	_, err = flow.Commit(p.r, p.prefix+"described", func(ctx context.Context, tx *db.Tx) (bool, error) {
		return true, tx.MarkDescribed(ctx, text.ItemID, text.New.Body)
	})
	return "", err
}

func (u descriptionUpdate) apply(d *work.Description) {
	d.Title, d.Summary = cmp.Or(u.Title, d.Title), cmp.Or(strings.TrimSpace(u.Summary), d.Summary)
	if len(u.Criteria) == 0 {
		u.Criteria = d.CriteriaTexts()
	}
	d.SetCriteria(u.Criteria, u.Evidence)
	if u.Verdict.SHA != "" {
		d.RecordVerdict(u.Verdict)
	}
}
