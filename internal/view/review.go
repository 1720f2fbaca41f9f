package view

import (
	"context"

	"github.com/atelier-works/factory/internal/db"
)

// Review is the whole of a review that an item posted, also where the post was cut to fit.
type Review struct {
	SHA      string    `json:"sha"`
	URL      string    `json:"url"`
	Summary  string    `json:"summary"`
	Unread   []string  `json:"unread"`   // source files that it did not get to
	Findings []Finding `json:"findings"` // those that no earlier review had made
}

// Finding is one point of a review.
type Finding struct {
	Path       string `json:"path"`
	Line       int    `json:"line"`
	Severity   string `json:"severity"`
	State      string `json:"state"` // open, fixed or dismissed
	Message    string `json:"message"`
	Suggestion string `json:"suggestion"`
}

// review returns nil for an item that has posted none.
func (v Reader) review(ctx context.Context, itemID int64) (*Review, error) {
	row, err := v.DB.ItemReview(ctx, itemID)
	if db.Missing(err) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	findings, err := v.DB.ReviewFindings(ctx, row.ID)
	return &Review{SHA: row.HeadSHA, URL: row.URL, Summary: row.Summary, Unread: row.Unread, Findings: all(findings, findingOf)}, err
}

func findingOf(f db.ReviewFinding) Finding {
	return Finding{Path: f.Path, Line: f.Line, Severity: f.Severity, State: f.State, Message: f.Message, Suggestion: f.Suggestion}
}
