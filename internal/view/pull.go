package view

import (
	"context"
	"errors"

	"github.com/atelier-works/factory/internal/db"
	"github.com/atelier-works/factory/internal/work"
)

// Pull is what someone needs to know of a pull request in order to merge it.
type Pull struct {
	Number  int
	URL     string
	State   string // open, merged or closed
	HeadSHA string

	CI, CISHA string   // after a merge, of the merge commit
	CIChecks  []string // those behind a bad outcome

	Description *work.Description // nil unless factory wrote one
	CheckedBy   int64             // the fix whose commit has the description's verdict, if one does
	ReviewedSHA string
	Findings    []Finding // the open ones
}

// PullOf reads the pull request that an item opened or works on, or nil if there is none.
func (v Reader) PullOf(ctx context.Context, it work.Item) (*Pull, error) {
	number := it.PullNumber()
	row, err := v.DB.GetPull(ctx, it.Repo.ID, number)
	if db.Missing(err) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	pull := &Pull{
		Number: row.Number, URL: row.URL, State: row.State, HeadSHA: row.HeadSHA,
		CI: row.CI, CISHA: row.CISHA, CIChecks: row.CIChecks, ReviewedSHA: row.ReviewedSHA,
	}
	described, err := v.DB.GetDescription(ctx, db.Or0(row.IssueItemID))
	if err == nil {
		pull.Description = &described.Description
		pull.CheckedBy, err = v.DB.FixOfCommit(ctx, it.Repo.ID, number, described.Description.Verdict.SHA)
	}
	if db.Missing(err) {
		err = nil
	}
	findings, findingsErr := v.DB.PullFindings(ctx, it.Repo.ID, number)
	for _, f := range findings {
		if f.State == work.FindingOpen {
			pull.Findings = append(pull.Findings, Finding{Path: f.Path, Line: f.Line, Severity: f.Severity, State: f.State, Message: f.Message})
		}
	}
	return pull, errors.Join(err, findingsErr)
}
