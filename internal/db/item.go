package db

import (
	"cmp"
	"context"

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
		ID: row.ID, Kind: row.Kind, Number: row.Number, Cycle: row.Cycle,
		Attempt: row.Attempt, FirstAttempt: row.FirstAttempt,
		Repo:   Repository{ID: Or0(row.RepoID), Name: row.RepoName, ConfigName: row.RepoConfigName}.Work(),
		Status: row.Status, Resume: row.ResumeStatus,
		Reason:   work.Reason{Code: row.ReasonCode, Message: row.ReasonMessage, Next: row.ReasonNext},
		Snapshot: work.Snapshot{Title: row.Title, Body: row.Body, Author: row.Author},
		URL:      row.URL, Actor: row.Actor, TriggeredAt: row.TriggeredAt, Note: row.Note,
		ParentID: Or0(row.ParentID), BudgetID: cmp.Or(Or0(row.BudgetID), row.ID),
		PRNumber: row.PRNumber, PRURL: row.PRURL,
	}
}

// Work is the row as a repository.
func (row Repository) Work() work.Repo {
	return work.Repo{ID: row.ID, Name: row.Name, ConfigName: cmp.Or(row.ConfigName, row.Name)}
}
