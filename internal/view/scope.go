package view

import (
	"context"

	"github.com/atelier-works/factory/internal/db"
	"github.com/atelier-works/factory/internal/work"
)

// Scope is the repositories that a reader may see. The zero Scope holds none.
type Scope struct {
	All     bool // and also what belongs to no repository
	RepoIDs []int64
}

// ReposAtWork lists the repositories that the config names or that have an item.
func (v Reader) ReposAtWork(ctx context.Context) ([]work.Repo, error) {
	rows, err := v.DB.ReposAtWork(ctx)
	return all(rows, func(row db.ReposAtWorkRow) work.Repo { return work.Repo(row) }), err
}

// NoticeRepo is the repository that a notice is about, or the zero Repo.
func (v Reader) NoticeRepo(ctx context.Context, id int64) (work.Repo, error) {
	row, err := v.DB.GetNoticeRepo(ctx, id)
	return work.Repo(row), err
}
