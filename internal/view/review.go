package view

import (
	"context"
	"time"

	"github.com/atelier-works/factory/internal/db"
)

// Review is the whole of a review that an item posted, also where the post was cut to fit.
type Review struct {
	SHA      string    `json:"sha"`
	URL      string    `json:"url"`
	At       time.Time `json:"at"`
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

// PullReviews lists the newest reviews of a pull request.
func (v Reader) PullReviews(ctx context.Context, repoID int64, number int) ([]Review, error) {
	rows, err := v.DB.PullReviews(ctx, repoID, number)
	if err != nil {
		return nil, err
	}
	return v.withFindings(ctx, rows)
}

// review returns nil for an item that has posted none.
func (v Reader) review(ctx context.Context, itemID int64) (*Review, error) {
	rows, err := v.DB.ItemReviews(ctx, itemID)
	if err != nil || len(rows) == 0 {
		return nil, err
	}
	reviews, err := v.withFindings(ctx, rows)
	return &reviews[0], err
}

func (v Reader) withFindings(ctx context.Context, rows []db.Review) ([]Review, error) {
	findings, err := v.DB.ReviewFindings(ctx, all(rows, func(row db.Review) int64 { return row.ID }))
	return all(rows, func(row db.Review) Review {
		review := Review{SHA: row.HeadSHA, URL: row.URL, At: row.CreatedAt, Summary: row.Summary, Unread: row.Unread, Findings: []Finding{}}
		for _, f := range findings {
			if f.ReviewID == row.ID {
				review.Findings = append(review.Findings, Finding{
					Path: f.Path, Line: f.Line, Severity: f.Severity, State: f.State, Message: f.Message, Suggestion: f.Suggestion,
				})
			}
		}
		return review
	}), err
}
