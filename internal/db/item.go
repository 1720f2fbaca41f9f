package db

import (
	"cmp"
	"context"
	"encoding/json"

	"github.com/atelier-works/factory/internal/work"
)

// Item reads one item.
func (q *Queries) Item(ctx context.Context, id int64) (work.Item, error) {
	row, err := q.GetItem(ctx, id)
	return row.Work(), err
}

// Work is the row as an item.
func (row Item) Work() work.Item {
	return work.Item{
		ID: row.ID, Kind: row.Kind, Number: row.Number,
		Attempt: row.Attempt, FirstAttempt: row.FirstAttempt,
		Repo:   Repository{ID: Or0(row.RepoID), Name: row.RepoName, ConfigName: row.RepoConfigName}.Work(),
		Status: row.Status, Resume: row.ResumeStatus,
		Reason:   work.Reason{Code: row.ReasonCode, Message: row.ReasonMessage, Next: row.ReasonNext},
		Snapshot: work.Snapshot{Title: row.Title, Body: row.Body, Author: row.Author},
		URL:      row.URL, Actor: row.Actor, TriggeredAt: row.TriggeredAt, Note: row.Note, Retries: row.Retries,
		ParentID: Or0(row.ParentID), BudgetID: cmp.Or(Or0(row.BudgetID), row.ID),
		Workflow: row.Workflow, Step: row.Step,
		PRNumber: row.PRNumber, PRURL: row.PRURL,
	}
}

// Repo reads one repository.
func (q *Queries) Repo(ctx context.Context, id int64) (work.Repo, error) {
	row, err := q.GetRepository(ctx, id)
	return row.Work(), err
}

// Work is the row as a repository.
func (row Repository) Work() work.Repo {
	return work.Repo{ID: row.ID, Name: row.Name, ConfigName: cmp.Or(row.ConfigName, row.Name)}
}

// Draft reads an attempt's draft, and why it was sent back if it was.
func (q *Queries) Draft(ctx context.Context, itemID int64, attempt int) (draft work.Draft, sentBack string, err error) {
	row, err := q.GetDraft(ctx, itemID, attempt)
	if err != nil {
		return draft, "", err
	}
	err = json.Unmarshal(row.Draft, &draft)
	return draft, row.SentBack, err
}
