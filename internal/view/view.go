// Package view is what the API, the Console and the CLI read. Its types are the
// JSON that users script against: add fields freely, and never rename one.
package view

import (
	"cmp"
	"math"
	"strconv"

	"github.com/jackc/pgx/v5"

	"github.com/atelier-works/factory/internal/db"
	"github.com/atelier-works/factory/internal/workspace"
)

// Reader reads views.
type Reader struct {
	DB     *db.DB
	Memo   *Memo             // needed for Costs, Results, Quality and PresentChanges
	Spaces *workspace.Spaces // needed for PresentChanges
}

// The sizes of a page.
const (
	DefaultLimit = 50
	MaxLimit     = 500
)

// Page asks for part of a list that is newest first.
type Page struct {
	Cursor int64 // the id of the last entry seen; 0 starts at the top
	Limit  int   // 0 means DefaultLimit
}

func (p Page) before() int64 { return cmp.Or(p.Cursor, math.MaxInt64) }

// size is one more than is shown, which tells whether another page follows.
func (p Page) size() int { return cmp.Or(p.Limit, DefaultLimit) + 1 }

// paged converts the rows of a page, and returns the cursor of the next or "".
func paged[Row, T any](p Page, rows []Row, convert func(Row) T, id func(T) int64) (list []T, next string) {
	list = all(rows[:min(len(rows), p.size()-1)], convert)
	if len(rows) > len(list) {
		next = strconv.FormatInt(id(list[len(list)-1]), 10)
	}
	return list, next
}

// all converts every row. It never returns nil, which JSON would show as null.
func all[Row, T any](rows []Row, convert func(Row) T) []T {
	list := make([]T, len(rows))
	for i, row := range rows {
		list[i] = convert(row)
	}
	return list
}

// dollars drops the noise of adding floats.
func dollars(usd float64) float64 { return math.Round(usd*1e6) / 1e6 }

// only converts the one row of a list that was narrowed to an id.
func only[Row, T any](rows []Row, err error, convert func(Row) T) (one T, _ error) {
	if err != nil || len(rows) == 0 {
		return one, cmp.Or(err, pgx.ErrNoRows)
	}
	return convert(rows[0]), nil
}
