package view

import (
	"context"
	"strings"
	"time"

	"github.com/atelier-works/factory/internal/db"
)

// Notice is a condition that an operator should know of.
type Notice struct {
	ID        int64     `json:"id"`
	Code      string    `json:"code"`
	Message   string    `json:"message"`
	CreatedAt time.Time `json:"created_at"`
}

// Notices is a page of notices.
type Notices struct {
	Notices []Notice `json:"notices"`
	Next    string   `json:"next"`
}

// Notices lists the notices that are neither cleared nor resolved.
func (v Reader) Notices(ctx context.Context, page Page) (Notices, error) {
	rows, err := v.DB.ListNotices(ctx, page.before(), page.size())
	var list Notices
	list.Notices, list.Next = paged(page, rows, NoticeOf, func(n Notice) int64 { return n.ID })
	return list, err
}

// NoticeOf converts a row.
func NoticeOf(row db.Notice) Notice {
	message := causeAndRemedy(row)
	if row.Title != "" { // an instance of release 1 stores none
		message = row.Title + ". " + message
	}
	return Notice{ID: row.ID, Code: row.Code, Message: message, CreatedAt: row.CreatedAt}
}

func causeAndRemedy(row db.Notice) string { return strings.TrimSpace(row.Message + " " + row.Remedy) }
